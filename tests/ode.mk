check_PROGRAMS += \
	tests/ode-warp \
	tests/reactor-warp \
	tests/reactor \
	tests/reactor-cells \
	tests/reactor-large \
	tests/reactor-jacobian \
	tests/mechanism-reactions \
	tests/mechanism-reader \
	tests/mechanism-species \
	tests/ode-methods \
	tests/ode-batch \
	tests/ode-solver \
	tests/ode-device \
	tests/ode-formulas \
	tests/ode-refusals \
	tests/ode-reader \
	tests/ode-surroundings

check_PROGRAMS += tests/ode-allocations
tests_ode_allocations_LDADD = $(allocations_ldadd)

script_tests += \
	tests/kinetics-reference.t \
	tests/ode-limits.t \
	tests/ode-utility.t \
	tests/react-utility.t

check_PROGRAMS += tests/fuzz-ode tests/fuzz-yaml tests/fuzz-chemkin
tests_fuzz_ode_SOURCES = tests/fuzz/ode.c tests/fuzz/parts.h
tests_fuzz_ode_LDADD = $(fuzz_ldadd)
tests_fuzz_ode_LDFLAGS = $(fuzz_ldflags)
tests_fuzz_yaml_SOURCES = tests/fuzz/yaml.c tests/fuzz/mechanism.c tests/fuzz/mechanism.h
tests_fuzz_yaml_LDADD = $(fuzz_ldadd)
tests_fuzz_yaml_LDFLAGS = $(fuzz_ldflags)
tests_fuzz_chemkin_SOURCES = tests/fuzz/chemkin.c tests/fuzz/mechanism.c
tests_fuzz_chemkin_LDADD = $(fuzz_ldadd)
tests_fuzz_chemkin_LDFLAGS = $(fuzz_ldflags)

# One more digit in a sum or a range would cost a fuzzer many seconds.
if FUZZERS
lib/ode/xpp_scope.lo: AM_CPPFLAGS += -DMAX_WORK=100000
endif
