check_PROGRAMS += \
	tests/store \
	tests/context \
	tests/limits \
	tests/threads

check_PROGRAMS += tests/store-allocations
tests_store_allocations_LDADD = $(allocations_ldadd)

check_PROGRAMS += tests/fuzz-number
tests_fuzz_number_SOURCES = tests/fuzz/number.c
tests_fuzz_number_LDADD = $(fuzz_ldadd)
tests_fuzz_number_LDFLAGS = $(fuzz_ldflags)
