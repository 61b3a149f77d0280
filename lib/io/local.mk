lib_libio_la_SOURCES += \
	lib/io/data.h \
	lib/io/data_atoms.c \
	lib/io/data_frame.c \
	lib/io/data_header.c \
	lib/io/data_parser.h \
	lib/io/data_read.c \
	lib/io/data_replicate.c \
	lib/io/data_write.c \
	lib/io/dcd.c \
	lib/io/dcd.h \
	lib/io/journal.c \
	lib/io/journal.h \
	lib/io/table.h \
	lib/io/table_cells.c \
	lib/io/table_cells.h \
	lib/io/table_header.c \
	lib/io/table_header.h \
	lib/io/table_names.c \
	lib/io/table_read.c \
	lib/io/table_write.c \
	lib/io/upright.h \
	lib/io/xyz.h \
	lib/io/xyz_comment.c \
	lib/io/xyz_read.c \
	lib/io/xyz_replicate.c \
	lib/io/xyz_write.c
