EXTRA_DIST += lib/mpi/libsvante-mpi.sym
mpi_cppflags = $(AM_CPPFLAGS) $(patsubst -I%,-isystem %,$(MPI_CFLAGS))

if MPI
include_HEADERS += include/svante-mpi.h
pkgconfig_DATA += svante-mpi.pc

lib_LTLIBRARIES += lib/libsvante-mpi.la
lib_libsvante_mpi_la_SOURCES = \
	lib/mpi/balance.c \
	lib/mpi/balance.h \
	lib/mpi/context.c \
	lib/mpi/coulomb.c \
	lib/mpi/deal.c \
	lib/mpi/deal.h \
	lib/mpi/gathered.c \
	lib/mpi/joint.h \
	lib/mpi/owned.c \
	lib/mpi/owned.h \
	lib/mpi/ranks.c \
	lib/mpi/ranks.h \
	lib/mpi/roll.c \
	lib/mpi/rounds.c \
	lib/mpi/route.c \
	lib/mpi/route.h \
	lib/mpi/rows.c \
	lib/mpi/rows.h \
	lib/mpi/settings.c
lib_libsvante_mpi_la_CPPFLAGS = $(mpi_cppflags)
lib_libsvante_mpi_la_LIBADD = lib/libsvante.la $(MPI_LIBS)
lib_libsvante_mpi_la_LDFLAGS = -version-info $(version_info) -no-undefined \
	-Wl,--version-script=$(srcdir)/lib/mpi/libsvante-mpi.sym $(own_folder_rpath)
EXTRA_lib_libsvante_mpi_la_DEPENDENCIES = lib/mpi/libsvante-mpi.sym

if FFTW_MPI
lib_libsvante_mpi_la_SOURCES += \
	lib/mpi/block.c \
	lib/mpi/block.h \
	lib/mpi/directory.c \
	lib/mpi/distributed.c \
	lib/mpi/distributed.h \
	lib/mpi/domains.c \
	lib/mpi/domains.h \
	lib/mpi/index_map.h \
	lib/mpi/links.c \
	lib/mpi/links.h \
	lib/mpi/p3m.c \
	lib/mpi/results.c \
	lib/mpi/sample.c \
	lib/mpi/slabs.c \
	lib/mpi/slabs.h \
	lib/mpi/superpose.c \
	lib/mpi/transform.c \
	lib/mpi/transform.h
lib_libsvante_mpi_la_LIBADD += $(FFTW_MPI_LIBS) $(FFTW_LIBS)
else
lib_libsvante_mpi_la_SOURCES += lib/mpi/undistributed.c
endif
endif
