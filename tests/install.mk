script_tests += \
	tests/configure.t \
	tests/install.t
