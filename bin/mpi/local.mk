if MPI
bin_PROGRAMS += bin/svante-forces-mpi bin/svante-react-mpi
crew_sources = bin/mpi/crew.c bin/mpi/world.h
mpi_ldadd = lib/libsvante-mpi.la lib/libsvante.la $(MPI_LIBS)

bin_svante_forces_mpi_SOURCES = bin/svante-forces.c bin/mpi/forces.c $(crew_sources)
bin_svante_forces_mpi_CPPFLAGS = $(mpi_cppflags)
bin_svante_forces_mpi_LDADD = bin/libcommon.la lib/libio.la $(mpi_ldadd)
bin_svante_forces_mpi_LDFLAGS = $(relative_rpath)
bin_svante_react_mpi_SOURCES = $(bin_svante_react_SOURCES) bin/mpi/react.c $(crew_sources)
bin_svante_react_mpi_CPPFLAGS = $(mpi_cppflags)
bin_svante_react_mpi_LDADD = bin/libcommon.la lib/libio.la $(mpi_ldadd)
bin_svante_react_mpi_LDFLAGS = $(relative_rpath)
endif
