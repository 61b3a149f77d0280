lib_libsvante_la_SOURCES += \
	lib/dipolar/dipolar.h \
	lib/dipolar/dipolar_cpu.c \
	lib/dipolar/dipolar_kernel.h \
	lib/dipolar/dipolar_loops.h \
	lib/dipolar/multipole.h \
	lib/dipolar/multipole_math.h \
	lib/dipolar/pair_math.h \
	lib/dipolar/screened_law.c

kernel_sources += \
	lib/dipolar/dipolar_double.c \
	lib/dipolar/dipolar_float.c

cuda_sources += \
	lib/dipolar/dipolar_cuda.cu \
	lib/dipolar/dipolar_double_cuda.cu

cuda_headers += \
	lib/dipolar/dipolar_cuda.cuh \
	lib/dipolar/direct_loops.cuh \
	lib/dipolar/screened_loops.cuh
