# The CUDA module.
EXTRA_DIST += lib/svante-cuda.sym $(cuda_headers)

if CUDA
pkglib_LTLIBRARIES = lib/svante-cuda.la
lib_svante_cuda_la_SOURCES = $(cuda_sources)
lib_svante_cuda_la_LIBADD = $(CUDA_LIBS)
lib_svante_cuda_la_LDFLAGS = -module -avoid-version -no-undefined \
	-Wl,--version-script=$(srcdir)/lib/svante-cuda.sym
EXTRA_lib_svante_cuda_la_DEPENDENCIES = lib/svante-cuda.sym
endif

# The folder would outlast the library's package, which does not own it.
if !WHOLE
uninstall-hook:
	test ! -d "$(DESTDIR)$(pkglibdir)" || \
		rmdir --ignore-fail-on-non-empty "$(DESTDIR)$(pkglibdir)"
endif

cuda_flags = -O3 -std=c++17 -ftz=true $(CUDA_GENCODE) $(CUDA_WERROR) \
	--compiler-options=-Wall,-Wextra -Xfatbin -compress-all \
	-DPACKAGE_VERSION='"$(VERSION)"' \
	-DCUDA_LIBRARY_DIR='"$(CUDA_LIBRARY_DIR)"' \
	-DCUDA_ARCHITECTURES='"$(CUDA_ARCHITECTURES)"'

.cu.lo:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile \
		$(SHELL) $(srcdir)/build-aux/nvcc-wrapper $(NVCC) $(cuda_flags) \
		-I$(srcdir)/include -I$(srcdir)/lib $(NVCCFLAGS) \
		-MMD -MP -MT $@ -MF $@.d -c -o $@ $<

-include $(cuda_sources:.cu=.lo.d)
CLEANFILES += $(cuda_sources:.cu=.lo.d)
