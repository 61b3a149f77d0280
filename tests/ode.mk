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
	tests/ode-reader

script_tests += \
	tests/kinetics-reference.t \
	tests/ode-utility.t \
	tests/react-utility.t
