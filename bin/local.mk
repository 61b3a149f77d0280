noinst_LTLIBRARIES += bin/libcommon.la
bin_libcommon_la_SOURCES = \
	bin/common/batch.c \
	bin/common/batch.h \
	bin/common/charges.c \
	bin/common/charges.h \
	bin/common/charges_data.c \
	bin/common/columns.c \
	bin/common/columns.h \
	bin/common/crew.h \
	bin/common/flag_values.c \
	bin/common/flags.c \
	bin/common/flags.h \
	bin/common/history.c \
	bin/common/history.h \
	bin/common/json.c \
	bin/common/json.h \
	bin/common/parameters.c \
	bin/common/parameters.h \
	bin/common/pbc.c \
	bin/common/pbc.h \
	bin/common/picture.c \
	bin/common/picture.h \
	bin/common/plan_summary.c \
	bin/common/plan_summary.h \
	bin/common/plot.c \
	bin/common/plot.h \
	bin/common/probes.c \
	bin/common/probes.h \
	bin/common/range.c \
	bin/common/range.h \
	bin/common/results.c \
	bin/common/results.h \
	bin/common/solve.c \
	bin/common/solve.h \
	bin/common/solver_calls.c \
	bin/common/solver_calls.h \
	bin/common/solver_options.c \
	bin/common/solver_options.h \
	bin/common/solvers.c \
	bin/common/solvers.h \
	bin/common/stepping_flags.c \
	bin/common/stepping_flags.h \
	bin/common/systems.c \
	bin/common/systems.h \
	bin/common/systems_flags.c \
	bin/common/tool.c \
	bin/common/tool.h \
	bin/common/tool_outputs.c \
	bin/common/tool_parts.h \
	bin/common/tool_terminal.c \
	bin/common/units.c \
	bin/common/units.h

bin_PROGRAMS = bin/svante-estimate-error bin/svante-forces bin/svante-info \
	bin/svante-integrate bin/svante-ode bin/svante-react bin/svante-tune
noinst_LTLIBRARIES += bin/libalone.la
bin_libalone_la_SOURCES = bin/common/crew_alone.c
utility_ldadd = bin/libcommon.la bin/libalone.la lib/libio.la lib/libsvante.la

bin_svante_estimate_error_SOURCES = \
	bin/estimate/estimate.h \
	bin/estimate/mmm1d.c \
	bin/estimate/p3m.c \
	bin/estimate/report.c \
	bin/estimate/scan.c \
	bin/estimate/state.h \
	bin/svante-estimate-error.c
bin_svante_estimate_error_LDADD = $(utility_ldadd)
bin_svante_estimate_error_LDFLAGS = $(relative_rpath)
bin_svante_forces_LDADD = $(utility_ldadd)
bin_svante_forces_LDFLAGS = $(relative_rpath)
bin_svante_info_LDADD = $(utility_ldadd)
bin_svante_info_LDFLAGS = $(relative_rpath)
bin_svante_ode_SOURCES = \
	bin/ode/model.c \
	bin/ode/model.h \
	bin/svante-ode.c
bin_svante_ode_LDADD = $(utility_ldadd)
bin_svante_ode_LDFLAGS = $(relative_rpath)
bin_svante_react_SOURCES = \
	bin/react/chemistry.c \
	bin/react/history_plot.c \
	bin/react/ignition.c \
	bin/react/listing.c \
	bin/react/mixtures.c \
	bin/react/react.h \
	bin/svante-react.c
bin_svante_react_LDADD = $(utility_ldadd)
bin_svante_react_LDFLAGS = $(relative_rpath)
bin_svante_tune_LDADD = $(utility_ldadd)
bin_svante_tune_LDFLAGS = $(relative_rpath)

include bin/integrate/local.mk
include bin/mpi/local.mk
