script_tests += \
	tests/data-file.t \
	tests/utilities.t \
	tests/xyz.t
