check_PROGRAMS += \
	tests/bulk-sweep \
	tests/bulk-reference \
	tests/bulk-shapes \
	tests/bulk-streams \
	tests/bulk-tuner \
	tests/bulk-parts \
	tests/open-sweep \
	tests/open-shapes \
	tests/open-changes \
	tests/open-parts \
	tests/open-plans \
	tests/open-large \
	tests/dipole-sweep \
	tests/dipoles \
	tests/batch \
	tests/p3m-error \
	tests/shapes \
	tests/solver \
	tests/tuner \
	tests/reference \
	tests/oracles \
	tests/streams \
	tests/pair-error \
	tests/stored-plans \
	tests/coulomb-limits

check_PROGRAMS += tests/coulomb-allocations
tests_coulomb_allocations_LDADD = $(allocations_ldadd)

check_PROGRAMS += tests/fuzz-plan
tests_fuzz_plan_SOURCES = tests/fuzz/plan.c
tests_fuzz_plan_LDADD = $(fuzz_ldadd)
tests_fuzz_plan_LDFLAGS = $(fuzz_ldflags)

script_tests += \
	tests/bulk-utilities.t \
	tests/dipole-utilities.t \
	tests/open-utilities.t
