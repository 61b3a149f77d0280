lib_libsvante_la_SOURCES += \
	lib/core/array_check.c \
	lib/core/array_check.h \
	lib/core/backend.c \
	lib/core/backend.h \
	lib/core/clock.h \
	lib/core/context.c \
	lib/core/context.h \
	lib/core/cpu.c \
	lib/core/cpu.h \
	lib/core/devices.c \
	lib/core/fault.c \
	lib/core/fault.h \
	lib/core/kernels.h \
	lib/core/message.h \
	lib/core/module.c \
	lib/core/module.h \
	lib/core/parallel.c \
	lib/core/parallel.h \
	lib/core/portable.h \
	lib/core/private.c \
	lib/core/private.h \
	lib/core/queue.h \
	lib/core/value.h

lib_libtext_la_SOURCES += \
	lib/core/archive.c \
	lib/core/archive.h \
	lib/core/atomic_file.c \
	lib/core/atomic_file.h \
	lib/core/elements.c \
	lib/core/elements.h \
	lib/core/growing.c \
	lib/core/growing.h \
	lib/core/memory_stream.c \
	lib/core/memory_stream.h \
	lib/core/names.c \
	lib/core/names.h \
	lib/core/number.c \
	lib/core/number.h \
	lib/core/number_format.c \
	lib/core/text_reader.c \
	lib/core/text_reader.h

kernel_headers += \
	lib/core/portable.h \
	lib/core/value.h

cuda_sources += \
	lib/core/backend_cuda.cu \
	lib/core/queue_cuda.cu

cuda_headers += \
	lib/core/cuda.cuh \
	lib/core/library.cuh \
	lib/core/reduce.cuh
