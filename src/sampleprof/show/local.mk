libprofkit_a_SOURCES += \
	src/sampleprof/show/calls.c \
	src/sampleprof/show/functions.c \
	src/sampleprof/show/lines.c \
	src/sampleprof/show/llvm_records.c \
	src/sampleprof/show/llvm_show.c src/sampleprof/show/llvm_show.h \
	src/sampleprof/show/llvm_tables.c \
	src/sampleprof/show/name_list.c \
	src/sampleprof/show/options.h \
	src/sampleprof/show/overview.c \
	src/sampleprof/show/records.c \
	src/sampleprof/show/show.c src/sampleprof/show/show.h \
	src/sampleprof/show/source.c \
	src/sampleprof/show/stats.c src/sampleprof/show/stats.h \
	src/sampleprof/show/trees.c \
	src/sampleprof/show/view.c src/sampleprof/show/view.h \
	src/sampleprof/show/views.h
