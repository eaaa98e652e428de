libprofkit_a_SOURCES += \
	src/sampleprof/show/llvm_records.c \
	src/sampleprof/show/llvm_show.c src/sampleprof/show/llvm_show.h \
	src/sampleprof/show/llvm_tables.c \
	src/sampleprof/show/show.h \
	src/sampleprof/show/show_document.c \
	src/sampleprof/show/show_text.c \
	src/sampleprof/show/stats.c src/sampleprof/show/stats.h
