# Each folder adds its files to these lists.
lib_libsvante_la_SOURCES =
# What both the library and the utilities have: mostly files in and out.
lib_libtext_la_SOURCES =
# Particle files and tables: private to the utilities and the tests.
lib_libio_la_SOURCES =
# Models as text, as CUDA and in the cache: also for tests of those parts alone.
lib_libmodel_la_SOURCES =
# The CPU kernels: one source, compiled for each instruction set.
kernel_sources =
# The library carries these as text, to compile a model's kernel at run time.
kernel_headers = include/svante/array.h include/svante/context.h include/svante/ode.h
cuda_sources =
cuda_headers =

include lib/core/local.mk
include lib/math/local.mk
include lib/particles/local.mk
include lib/pairs/local.mk
include lib/mesh/local.mk
include lib/dipolar/local.mk
include lib/coulomb/local.mk
include lib/dynamics/local.mk
include lib/ode/local.mk
include lib/mechanism/local.mk
include lib/kinetics/local.mk
include lib/io/local.mk

lib_libio_la_LIBADD = lib/libtext.la

# libtool's CURRENT:REVISION:AGE, for both libraries. Any release raises REVISION.
# One that adds to the interface sets it to 0 and raises CURRENT and AGE instead.
# The soname is CURRENT - AGE, and stays 1, since nothing public is taken away.
version_info = 1:0:0

nodist_lib_libsvante_la_SOURCES = lib/ode/kernel_headers.c
lib_libsvante_la_LIBADD = lib/libmodel.la lib/libtext.la $(kernel_libraries) $(FFTW_LIBS) \
	$(YAML_LIBS)
lib_libsvante_la_LDFLAGS = -version-info $(version_info) -no-undefined \
	-Wl,--version-script=$(srcdir)/lib/libsvante.sym
EXTRA_lib_libsvante_la_DEPENDENCIES = lib/libsvante.sym
EXTRA_DIST += lib/libsvante.sym $(kernel_headers)

lib/ode/kernel_headers.c: $(kernel_headers) build-aux/embed-headers
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(SHELL) $(srcdir)/build-aux/embed-headers $(srcdir) $(kernel_headers) > $@.part && \
	mv $@.part $@
CLEANFILES += lib/ode/kernel_headers.c

kernel_cflags = $(plain_cflags) -ffp-contract=fast
kernel_libraries = lib/libscalar.la lib/libbaseline.la

lib_libscalar_la_SOURCES = $(kernel_sources)
lib_libscalar_la_CFLAGS = $(kernel_cflags) -DVECTOR_LEVEL=scalar \
	-DVECTOR_BYTES=0 -fno-tree-vectorize
lib_libbaseline_la_SOURCES = $(kernel_sources)
lib_libbaseline_la_CFLAGS = $(kernel_cflags) -DVECTOR_LEVEL=baseline \
	-DVECTOR_BYTES=16

if X86_64
kernel_libraries += lib/libavx2.la lib/libavx512.la
lib_libavx2_la_SOURCES = $(kernel_sources)
lib_libavx2_la_CFLAGS = $(kernel_cflags) -DVECTOR_LEVEL=avx2 \
	-DVECTOR_BYTES=32 -mavx2 -mfma
lib_libavx512_la_SOURCES = $(kernel_sources)
lib_libavx512_la_CFLAGS = $(kernel_cflags) -DVECTOR_LEVEL=avx512 \
	-DVECTOR_BYTES=64 -mavx512f -mavx512dq -mfma
endif

if WHOLE
include_HEADERS = include/svante.h
pkginclude_HEADERS = include/svante/array.h include/svante/context.h \
	include/svante/coulomb.h include/svante/dynamics.h include/svante/kinetics.h \
	include/svante/ode.h include/svante/particles.h

lib_LTLIBRARIES = lib/libsvante.la
noinst_LTLIBRARIES += lib/libtext.la lib/libio.la lib/libmodel.la $(kernel_libraries)
endif

include lib/cuda.mk
