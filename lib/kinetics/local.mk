lib_libsvante_la_SOURCES += \
	lib/kinetics/border_math.h \
	lib/kinetics/cell_math.h \
	lib/kinetics/classify.c \
	lib/kinetics/energies.c \
	lib/kinetics/falloff_math.h \
	lib/kinetics/gas_math.h \
	lib/kinetics/general_math.h \
	lib/kinetics/layout.h \
	lib/kinetics/model_reactor.c \
	lib/kinetics/model_reactor.h \
	lib/kinetics/nasa_math.h \
	lib/kinetics/network.c \
	lib/kinetics/network.h \
	lib/kinetics/pattern.c \
	lib/kinetics/pattern.h \
	lib/kinetics/precision_math.h \
	lib/kinetics/pressure_math.h \
	lib/kinetics/reactor.c \
	lib/kinetics/reactor_math.h \
	lib/kinetics/rounds.c \
	lib/kinetics/rounds_math.h \
	lib/kinetics/source.c \
	lib/kinetics/source.h \
	lib/kinetics/sparse_math.h \
	lib/kinetics/sums.c \
	lib/kinetics/sums.h \
	lib/kinetics/sums_math.h \
	lib/kinetics/tables.c \
	lib/kinetics/tables.h \
	lib/kinetics/tail_math.h

kernel_headers += \
	lib/kinetics/balance.cuh \
	lib/kinetics/border_math.h \
	lib/kinetics/cell_math.h \
	lib/kinetics/falloff_math.h \
	lib/kinetics/gas_math.h \
	lib/kinetics/general_math.h \
	lib/kinetics/inverse.cuh \
	lib/kinetics/layout.h \
	lib/kinetics/nasa_math.h \
	lib/kinetics/precision_math.h \
	lib/kinetics/precision_mixed.cuh \
	lib/kinetics/pressure_math.h \
	lib/kinetics/reactor.cuh \
	lib/kinetics/reactor_math.h \
	lib/kinetics/rounds_math.h \
	lib/kinetics/sparse_math.h \
	lib/kinetics/sums_math.h \
	lib/kinetics/sums_mixed.cuh \
	lib/kinetics/tail_math.h

kernel_sources += \
	lib/kinetics/reactor_loops.c
