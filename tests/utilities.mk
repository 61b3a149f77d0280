script_tests += \
	tests/data-file.t \
	tests/utilities.t \
	tests/utility-interface.t \
	tests/utility-limits.t \
	tests/utility-surroundings.t \
	tests/xyz.t

check_PROGRAMS += tests/files
tests_files_LDADD = $(allocations_ldadd)

check_PROGRAMS += tests/fuzz-xyz
tests_fuzz_xyz_SOURCES = tests/fuzz/xyz.c
tests_fuzz_xyz_LDADD = $(fuzz_ldadd)
tests_fuzz_xyz_LDFLAGS = $(fuzz_ldflags)

check_PROGRAMS += tests/fuzz-table
tests_fuzz_table_SOURCES = tests/fuzz/table.c
tests_fuzz_table_LDADD = $(fuzz_ldadd)
tests_fuzz_table_LDFLAGS = $(fuzz_ldflags)

command_ldadd = bin/libintegrate.la bin/libcommon.la bin/libalone.la $(fuzz_ldadd)

check_PROGRAMS += tests/fuzz-data
tests_fuzz_data_SOURCES = tests/fuzz/data.c tests/fuzz/command.h
tests_fuzz_data_LDADD = $(command_ldadd)
tests_fuzz_data_LDFLAGS = $(fuzz_ldflags)

check_PROGRAMS += tests/fuzz-flags
tests_fuzz_flags_SOURCES = tests/fuzz/flags.c tests/fuzz/command.h
tests_fuzz_flags_LDADD = $(command_ldadd)
tests_fuzz_flags_LDFLAGS = $(fuzz_ldflags)
