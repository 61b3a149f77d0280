lib_libsvante_la_SOURCES += \
	lib/math/chebyshev.c \
	lib/math/chebyshev.h \
	lib/math/double_double.h \
	lib/math/median.h \
	lib/math/pack_avx2.h \
	lib/math/random.h \
	lib/math/real.h \
	lib/math/select.c \
	lib/math/select.h \
	lib/math/special.c \
	lib/math/special.h \
	lib/math/tensor_math.h

cuda_headers += \
	lib/math/fixed_sum.cuh \
	lib/math/real.cuh
