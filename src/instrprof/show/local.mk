libprofkit_a_SOURCES += \
	src/instrprof/show/document.c \
	src/instrprof/show/llvm_correlation.c \
	src/instrprof/show/llvm_functions.c src/instrprof/show/llvm_functions.h \
	src/instrprof/show/llvm_show.c src/instrprof/show/llvm_show.h \
	src/instrprof/show/screen.c \
	src/instrprof/show/show.c src/instrprof/show/show.h \
	src/instrprof/show/stats.c src/instrprof/show/stats.h \
	src/instrprof/show/view.c src/instrprof/show/view.h
