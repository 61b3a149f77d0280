check_PROGRAMS += \
	tests/checkpoint \
	tests/dynamics-baths \
	tests/dynamics-callers \
	tests/dynamics-faults \
	tests/dynamics-open \
	tests/dynamics-steps \
	tests/dynamics-surroundings \
	tests/dynamics-terms

check_PROGRAMS += tests/dynamics-allocations
tests_dynamics_allocations_LDADD = $(allocations_ldadd)

check_PROGRAMS += tests/fuzz-checkpoint
tests_fuzz_checkpoint_SOURCES = tests/fuzz/checkpoint.c
tests_fuzz_checkpoint_LDADD = $(fuzz_ldadd)
tests_fuzz_checkpoint_LDFLAGS = $(fuzz_ldflags)

script_tests += tests/integrate.t tests/integrate-pores.t tests/integrate-resume.t \
	tests/integrate-stored.t
