benchmarks = bench/transfer bench/wire
noinst_PROGRAMS = $(benchmarks)

bench_transfer_LDADD = tests/libsupport.la $(utility_ldadd)
bench_wire_LDADD = tests/libsupport.la $(utility_ldadd)
