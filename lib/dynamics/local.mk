lib_libsvante_la_SOURCES += \
	lib/dynamics/bonded.h \
	lib/dynamics/bonded_cpu.c \
	lib/dynamics/bonded_layout.c \
	lib/dynamics/bonded_layout.h \
	lib/dynamics/bonded_math.h \
	lib/dynamics/books.h \
	lib/dynamics/books_math.h \
	lib/dynamics/callbacks.c \
	lib/dynamics/checkpoint.c \
	lib/dynamics/constraint_math.h \
	lib/dynamics/constraints.c \
	lib/dynamics/constraints.h \
	lib/dynamics/dynamics.c \
	lib/dynamics/dynamics.h \
	lib/dynamics/external.h \
	lib/dynamics/external_cpu.c \
	lib/dynamics/external_math.h \
	lib/dynamics/failures.c \
	lib/dynamics/figures.c \
	lib/dynamics/forces.c \
	lib/dynamics/frozen.c \
	lib/dynamics/halts.c \
	lib/dynamics/jobs.c \
	lib/dynamics/leapfrog.h \
	lib/dynamics/leapfrog_cpu.c \
	lib/dynamics/leapfrog_math.h \
	lib/dynamics/listed.c \
	lib/dynamics/listed.h \
	lib/dynamics/lj.h \
	lib/dynamics/lj_cpu.c \
	lib/dynamics/lj_loops.h \
	lib/dynamics/lj_math.h \
	lib/dynamics/mixing.h \
	lib/dynamics/pair_table.c \
	lib/dynamics/pair_term.c \
	lib/dynamics/pair_term.h \
	lib/dynamics/phases.c \
	lib/dynamics/prepare.c \
	lib/dynamics/records.c \
	lib/dynamics/relax.c \
	lib/dynamics/resolve.c \
	lib/dynamics/run.c \
	lib/dynamics/space.c \
	lib/dynamics/space.h \
	lib/dynamics/steps.c \
	lib/dynamics/surroundings.c \
	lib/dynamics/terms.c \
	lib/dynamics/velocities.c

kernel_sources += \
	lib/dynamics/lj_double.c \
	lib/dynamics/lj_float.c

cuda_sources += \
	lib/dynamics/bonded_cuda.cu \
	lib/dynamics/external_cuda.cu \
	lib/dynamics/leapfrog_cuda.cu \
	lib/dynamics/lj_cuda.cu \
	lib/dynamics/lj_double_cuda.cu

cuda_headers += \
	lib/dynamics/lj_loops.cuh

# A step must have the same bits however its parts are grouped into kernels.
lib/dynamics/leapfrog_cuda.lo: cuda_flags += -fmad=false
