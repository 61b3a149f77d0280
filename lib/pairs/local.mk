lib_libsvante_la_SOURCES += \
	lib/pairs/bins.c \
	lib/pairs/bins.h \
	lib/pairs/bins_cpu.c \
	lib/pairs/exclusions.c \
	lib/pairs/exclusions.h \
	lib/pairs/frame.c \
	lib/pairs/frame.h \
	lib/pairs/law_math.h \
	lib/pairs/near.c \
	lib/pairs/near.h \
	lib/pairs/near_cpu.c \
	lib/pairs/near_kernel.h \
	lib/pairs/near_loops.h \
	lib/pairs/near_sweep.h \
	lib/pairs/nearest.c \
	lib/pairs/nearest.h \
	lib/pairs/profile.c \
	lib/pairs/profile.h \
	lib/pairs/relative_math.h \
	lib/pairs/search_math.h \
	lib/pairs/tiles_cpu.c \
	lib/pairs/tiles_math.h \
	lib/pairs/virial_math.h

lib_libtext_la_SOURCES += \
	lib/pairs/neighbours.c \
	lib/pairs/neighbours.h

kernel_sources += \
	lib/pairs/near_double.c \
	lib/pairs/near_float.c

cuda_sources += \
	lib/pairs/bins_cuda.cu \
	lib/pairs/near_cuda.cu \
	lib/pairs/near_double_cuda.cu \
	lib/pairs/tiles_cuda.cu

cuda_headers += \
	lib/pairs/near_cluster.cuh \
	lib/pairs/near_cuda.cuh \
	lib/pairs/near_loops.cuh \
	lib/pairs/near_search.cuh
