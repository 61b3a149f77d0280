ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include -I$(srcdir)/lib \
	-I$(srcdir)/bin -I$(srcdir)/tests
# Double-double arithmetic depends on products that are not fused.
plain_cflags = -std=c11 -ffp-contract=off -fno-math-errno $(OPENMP_CFLAGS) \
	$(WARNING_CFLAGS)
AM_CFLAGS = $(plain_cflags) $(FUZZ_CFLAGS)

# Installed programs find the library relative to themselves.
if MOVABLE
relative_rpath = \
	-Wl,-rpath,'$$ORIGIN'/$(shell realpath -ms --relative-to='$(bindir)' '$(libdir)')
own_folder_rpath = -Wl,-rpath,'$$ORIGIN'
endif

noinst_LTLIBRARIES =
noinst_PROGRAMS =
CLEANFILES = $(pkgconfig_DATA)
EXTRA_DIST = README.md svante.pc.in svante-mpi.pc.in build-aux/embed-headers \
	build-aux/nvcc-wrapper debian abi doc scripts .clang-format .clang-tidy

pkgconfigdir = $(libdir)/pkgconfig

# Folders are given from ${prefix}, which pkg-config --define-prefix can move.
%.pc: %.pc.in Makefile
	$(AM_V_GEN)sed -e 's|@VERSION[@]|$(VERSION)|' -e 's|@prefix[@]|$(prefix)|' \
		-e 's|@libdir[@]|$(patsubst $(prefix)/%,$${prefix}/%,$(libdir))|' \
		-e 's|@includedir[@]|$(patsubst $(prefix)/%,$${prefix}/%,$(includedir))|' \
		-e 's|@MPI_CFLAGS[@]|$(MPI_CFLAGS)|' -e 's|@MPI_LIBS[@]|$(MPI_LIBS)|' $< > $@

include lib/local.mk

# It belongs to tests/local.mk, but Automake wants it outside any condition.
TEST_EXTENSIONS = .t

if WHOLE
pkgconfig_DATA = svante.pc

include lib/mpi/local.mk
include bin/local.mk
include tests/local.mk
include bench/local.mk
include include/local.mk
include examples/local.mk
include man/local.mk
include completion/local.mk
endif
