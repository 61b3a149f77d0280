check_PROGRAMS += \
	tests/dynamics-baths \
	tests/dynamics-callers \
	tests/dynamics-faults \
	tests/dynamics-open \
	tests/dynamics-steps \
	tests/dynamics-surroundings \
	tests/dynamics-terms

script_tests += tests/integrate.t tests/integrate-pores.t tests/integrate-resume.t
