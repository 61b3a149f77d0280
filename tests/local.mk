noinst_LTLIBRARIES += tests/libsupport.la
tests_libsupport_la_CPPFLAGS = $(AM_CPPFLAGS) \
	-DDATA_FOLDER='"$(abs_srcdir)/tests/data"'
tests_libsupport_la_SOURCES = \
	tests/support/any_system.c \
	tests/support/any_system.h \
	tests/support/batch.c \
	tests/support/batch.h \
	tests/support/bulk_system.c \
	tests/support/bulk_system.h \
	tests/support/cells.c \
	tests/support/cells.h \
	tests/support/contract.c \
	tests/support/contract.h \
	tests/support/emulation.c \
	tests/support/emulation.h \
	tests/support/ewald_sum.c \
	tests/support/ewald_sum.h \
	tests/support/gpu.c \
	tests/support/gpu.h \
	tests/support/graph_value.h \
	tests/support/image_sum.c \
	tests/support/image_sum.h \
	tests/support/liquid.c \
	tests/support/liquid.h \
	tests/support/mechanism_file.c \
	tests/support/mechanism_file.h \
	tests/support/multipole.c \
	tests/support/multipole.h \
	tests/support/ode_case.c \
	tests/support/ode_case.h \
	tests/support/ode_problem.c \
	tests/support/ode_problem.h \
	tests/support/ode_reading.c \
	tests/support/ode_reading.h \
	tests/support/pair_sum.c \
	tests/support/pair_sum.h \
	tests/support/plan_text.c \
	tests/support/plan_text.h \
	tests/support/reference_file.c \
	tests/support/reference_file.h \
	tests/support/references.c \
	tests/support/references.h \
	tests/support/scarcity.c \
	tests/support/scarcity.h \
	tests/support/slab_sum.c \
	tests/support/sweep.c \
	tests/support/sweep.h \
	tests/support/system.c \
	tests/support/system.h \
	tests/support/tap.c \
	tests/support/tap.h \
	tests/support/wire_sum.c \
	tests/support/wire_sum.h

LDADD = tests/libsupport.la lib/libmodel.la lib/libio.la lib/libsvante.la

# Apart, since any program that links it gets its malloc.
check_LTLIBRARIES = tests/liballocations.la
tests_liballocations_la_SOURCES = \
	tests/support/allocations.c \
	tests/support/allocations.h \
	tests/support/heap.c \
	tests/support/heap.h
allocations_ldadd = tests/liballocations.la $(LDADD)

# Each subject adds its tests to these lists, the longest first.
check_PROGRAMS =
script_tests =

include tests/fuzz/local.mk
include tests/coulomb.mk
include tests/ode.mk
include tests/dynamics.mk
include tests/core.mk
include tests/utilities.mk
include tests/install.mk
include tests/mpi.mk

TESTS = $(check_PROGRAMS) $(script_tests)
EXTRA_DIST += $(script_tests) tests/data tests/run-bundle \
	tests/support/Utility.pm tests/support/mpirun tests/support/warp.cuh

AM_TESTS_ENVIRONMENT = \
	SVANTE_TEST_BIN='$(abs_builddir)/bin' \
	SVANTE_TEST_DATA='$(abs_srcdir)/tests/data' \
	SVANTE_TEST_EXAMPLES='$(abs_srcdir)/examples' \
	SVANTE_TEST_BUILD='$(abs_builddir)' \
	SVANTE_TEST_SOURCE='$(abs_srcdir)' \
	SVANTE_TEST_STAGED='$(abs_builddir)/tests/staged' \
	SVANTE_CACHE='$(abs_builddir)/tests/kernel-cache' \
	SVANTE_TEST_MPIEXEC='$(MPIEXEC)' \
	SVANTE_TEST_MPIRUN='$(abs_srcdir)/tests/support/mpirun' \
	OMP_WAIT_POLICY=passive \
	MAKE='$(MAKE)' CC='$(CC)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)' \
	NVCC='$(NVCC)' NVCCFLAGS='$(NVCCFLAGS)'; \
	export SVANTE_TEST_BIN SVANTE_TEST_DATA SVANTE_TEST_EXAMPLES \
	SVANTE_TEST_BUILD SVANTE_TEST_SOURCE SVANTE_CACHE OMP_WAIT_POLICY \
	SVANTE_TEST_STAGED SVANTE_TEST_MPIEXEC SVANTE_TEST_MPIRUN \
	MAKE CC CFLAGS LDFLAGS NVCC NVCCFLAGS;

LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
T_LOG_DRIVER = $(LOG_DRIVER)
T_LOG_COMPILER = $(PERL)

# The library, utilities, tests and benchmarks in a folder that runs anywhere,
# without libtool or a compiler.
bundle_dir = svante-bundle
bundle_install = $(LIBTOOL) --quiet --no-warnings --mode=install $(INSTALL)

bundle: all $(check_PROGRAMS)
	rm -rf $(bundle_dir)
	$(MKDIR_P) $(addprefix $(bundle_dir)/,bin lib/svante tests/support bench examples)
	cp -P lib/.libs/libsvante*.so* $(bundle_dir)/lib
	$(if $(pkglib_LTLIBRARIES),cp lib/.libs/svante-cuda.so $(bundle_dir)/lib/svante)
	$(AM_V_GEN)for program in $(bin_PROGRAMS) $(check_PROGRAMS) $(noinst_PROGRAMS); do \
		$(bundle_install) $$program "$$PWD/$(bundle_dir)/$$program" || exit; \
	done
	cp -R $(addprefix $(srcdir)/,tests/data tests/clients $(script_tests)) $(bundle_dir)/tests
	cp $(srcdir)/tests/support/*.pm $(srcdir)/tests/support/mpirun $(bundle_dir)/tests/support
	cp $(addprefix $(srcdir)/bench/,diffrax-sweeps dynamics openmm-water survey) $(bundle_dir)/bench
	cp -R $(srcdir)/examples $(srcdir)/include $(bundle_dir)
	cp $(srcdir)/tests/run-bundle $(bundle_dir)/run
	chmod -R u+w $(bundle_dir)

clean-local:
	rm -rf $(bundle_dir) tests/kernel-cache tests/staged

.PHONY: bundle
