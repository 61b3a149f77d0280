benchmarks = bench/batch bench/chemistry bench/estimate bench/lattice \
	bench/ode bench/transfer bench/water
noinst_PROGRAMS += $(benchmarks)
EXTRA_DIST += bench/cantera-cells bench/diffrax-sweeps bench/dynamics bench/dynamics-peers \
	bench/lammps-water bench/openmm-water bench/plots bench/ranks-model bench/ranks-runs \
	bench/readers bench/survey

noinst_LTLIBRARIES += bench/libtiming.la
bench_libtiming_la_SOURCES = bench/timing.c bench/timing.h
bench_ldadd = bench/libtiming.la tests/libsupport.la lib/libmodel.la $(utility_ldadd)

bench_batch_LDADD = $(bench_ldadd)
bench_chemistry_LDADD = $(bench_ldadd)
bench_estimate_LDADD = $(bench_ldadd)
bench_lattice_LDADD = $(bench_ldadd)
bench_ode_LDADD = $(bench_ldadd)
bench_transfer_LDADD = $(bench_ldadd)
bench_water_LDADD = $(bench_ldadd)

# Built only by "make bench/cvode", since it needs SUNDIALS 6 or later.
EXTRA_PROGRAMS = bench/cvode
bench_cvode_LDADD = $(bench_ldadd) -lsundials_cvode
CLEANFILES += $(EXTRA_PROGRAMS)

if MPI
noinst_PROGRAMS += bench/ranks-chemistry bench/ranks-p3m
ranks_sources = bench/ranks.c bench/ranks.h
ranks_ldadd = tests/libsupport.la lib/libmodel.la bin/libcommon.la bin/libalone.la \
	lib/libio.la $(mpi_ldadd)

bench_ranks_chemistry_SOURCES = bench/ranks-chemistry.c $(ranks_sources)
bench_ranks_chemistry_CPPFLAGS = $(mpi_cppflags)
bench_ranks_chemistry_LDADD = $(ranks_ldadd)
bench_ranks_p3m_SOURCES = bench/ranks-p3m.c $(ranks_sources)
bench_ranks_p3m_CPPFLAGS = $(mpi_cppflags)
bench_ranks_p3m_LDADD = $(ranks_ldadd)
endif
