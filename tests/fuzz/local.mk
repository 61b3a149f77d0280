# A target tests/fuzz/NAME.c becomes tests/fuzz-NAME. That is a fuzzer with
# --enable-fuzzers, and otherwise a test on the files of tests/data/fuzz/NAME.
check_LTLIBRARIES += tests/libfuzz.la
tests_libfuzz_la_SOURCES = tests/fuzz/target.c tests/fuzz/target.h
fuzz_ldadd = tests/libfuzz.la $(LDADD)

if FUZZERS
fuzz_ldflags = -fsanitize=fuzzer
else
tests_libfuzz_la_SOURCES += tests/fuzz/replay.c
endif
