# The Fortran modules, as source, since a compiled one suits only one compiler.
nodist_include_HEADERS = include/svante.f90

if MPI
nodist_include_HEADERS += include/svante-mpi.f90
endif

include/%.f90: include/%.h include/svante.h $(pkginclude_HEADERS) build-aux/fortran-module
	$(AM_V_at)$(MKDIR_P) include
	$(AM_V_GEN)$(PERL) $(srcdir)/build-aux/fortran-module $< > $@.tmp && mv $@.tmp $@

EXTRA_DIST += build-aux/fortran-module
CLEANFILES += $(nodist_include_HEADERS)
