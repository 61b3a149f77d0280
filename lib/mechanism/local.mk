lib_libsvante_la_SOURCES += \
	lib/mechanism/balance.c \
	lib/mechanism/chemkin.h \
	lib/mechanism/chemkin_auxiliary.c \
	lib/mechanism/chemkin_entry.c \
	lib/mechanism/chemkin_reaction.c \
	lib/mechanism/chemkin_reaction.h \
	lib/mechanism/chemkin_sections.c \
	lib/mechanism/chemkin_thermo.c \
	lib/mechanism/constants.h \
	lib/mechanism/duplicates.c \
	lib/mechanism/equation.c \
	lib/mechanism/equation.h \
	lib/mechanism/fortran.c \
	lib/mechanism/fortran.h \
	lib/mechanism/loader.c \
	lib/mechanism/loader.h \
	lib/mechanism/mechanism.c \
	lib/mechanism/mechanism.h \
	lib/mechanism/pool.c \
	lib/mechanism/pool.h \
	lib/mechanism/rate_check.c \
	lib/mechanism/reaction.c \
	lib/mechanism/reaction.h \
	lib/mechanism/species.c \
	lib/mechanism/species.h \
	lib/mechanism/units.c \
	lib/mechanism/units.h \
	lib/mechanism/yaml_library.c \
	lib/mechanism/yaml_phase.c \
	lib/mechanism/yaml_reaction.c \
	lib/mechanism/yaml_reader.h \
	lib/mechanism/yaml_species.c \
	lib/mechanism/yaml_tree.c \
	lib/mechanism/yaml_tree.h \
	lib/mechanism/yaml_value.c \
	lib/mechanism/yaml_value.h

kernel_headers += \
	lib/mechanism/constants.h
