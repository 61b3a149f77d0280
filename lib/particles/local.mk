lib_libsvante_la_SOURCES += \
	lib/particles/array_cpu.c \
	lib/particles/array_cpu.h \
	lib/particles/array_math.h \
	lib/particles/basis_math.h \
	lib/particles/cell.c \
	lib/particles/cell.h \
	lib/particles/ids.c \
	lib/particles/ids.h \
	lib/particles/lattice_math.h \
	lib/particles/staging.c \
	lib/particles/staging.h \
	lib/particles/store.c \
	lib/particles/store.h \
	lib/particles/transfer.c

cuda_sources += \
	lib/particles/array_cuda.cu
