script_tests += tests/mpi-utilities.t

if MPI
noinst_LTLIBRARIES += tests/libworld.la
tests_libworld_la_SOURCES = \
	tests/support/spread.c \
	tests/support/spread.h \
	tests/support/world.c \
	tests/support/world.h
tests_libworld_la_CPPFLAGS = $(mpi_cppflags)
world_ldadd = tests/libworld.la tests/libsupport.la lib/libmodel.la lib/libio.la $(mpi_ldadd)

noinst_PROGRAMS += examples/electrolyte-mpi
check_PROGRAMS += tests/deal tests/mpi-ode
tests_deal_SOURCES = tests/deal.c lib/mpi/deal.c
examples_electrolyte_mpi_CPPFLAGS = $(mpi_cppflags)
examples_electrolyte_mpi_LDADD = $(mpi_ldadd)
tests_mpi_ode_CPPFLAGS = $(mpi_cppflags)
tests_mpi_ode_LDADD = $(world_ldadd)

if FFTW_MPI
check_PROGRAMS += tests/mpi-calls tests/mpi-domains tests/mpi-faults tests/mpi-reference
tests_mpi_calls_CPPFLAGS = $(mpi_cppflags)
tests_mpi_calls_LDADD = $(world_ldadd)
tests_mpi_domains_CPPFLAGS = $(mpi_cppflags)
tests_mpi_domains_LDADD = $(world_ldadd)
tests_mpi_faults_CPPFLAGS = $(mpi_cppflags)
tests_mpi_faults_LDADD = $(world_ldadd)
tests_mpi_reference_CPPFLAGS = $(mpi_cppflags)
tests_mpi_reference_LDADD = $(world_ldadd)
endif
endif
