# A library, so that the fuzz targets reach its parsers.
noinst_LTLIBRARIES += bin/libintegrate.la
bin_libintegrate_la_SOURCES = \
	bin/integrate/assemble.c \
	bin/integrate/baths.c \
	bin/integrate/bonded.c \
	bin/integrate/legs.c \
	bin/integrate/model.c \
	bin/integrate/model.h \
	bin/integrate/options.c \
	bin/integrate/options.h \
	bin/integrate/pairs.c \
	bin/integrate/records.c \
	bin/integrate/records.h \
	bin/integrate/report.c \
	bin/integrate/results.c \
	bin/integrate/resume.c \
	bin/integrate/rigid.c \
	bin/integrate/run.h \
	bin/integrate/species.c \
	bin/integrate/walls.c \
	bin/integrate/wrap.c \
	bin/integrate/xyz_input.c

bin_svante_integrate_LDADD = bin/libintegrate.la $(utility_ldadd)
bin_svante_integrate_LDFLAGS = $(relative_rpath)
