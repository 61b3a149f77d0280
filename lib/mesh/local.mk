lib_libsvante_la_SOURCES += \
	lib/mesh/fft_cpu.c \
	lib/mesh/mesh.c \
	lib/mesh/mesh.h \
	lib/mesh/mesh_cpu.c \
	lib/mesh/mesh_kernel.h \
	lib/mesh/mesh_loops.h \
	lib/mesh/window.c \
	lib/mesh/window.h \
	lib/mesh/window_math.h

kernel_sources += \
	lib/mesh/mesh_double.c \
	lib/mesh/mesh_float.c

cuda_sources += \
	lib/mesh/fft_cuda.cu \
	lib/mesh/mesh_cuda.cu

cuda_headers += \
	lib/mesh/fft_cuda.cuh \
	lib/mesh/tile_cuda.cuh
