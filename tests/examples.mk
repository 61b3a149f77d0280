installed_tests += \
	tests/manual-commands.t \
	tests/examples.t \
	tests/example-cuda.t \
	tests/example-ase.t \
	tests/fortran.t \
	tests/manual-programs.t

EXTRA_DIST += tests/clients
