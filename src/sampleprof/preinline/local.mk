libprofkit_a_SOURCES += \
	src/sampleprof/preinline/code_sizes.c src/sampleprof/preinline/code_sizes.h \
	src/sampleprof/preinline/context_tree.c src/sampleprof/preinline/context_tree.h \
	src/sampleprof/preinline/options.h \
	src/sampleprof/preinline/preinliner.c src/sampleprof/preinline/preinliner.h \
	src/sampleprof/preinline/top_down.c src/sampleprof/preinline/top_down.h
