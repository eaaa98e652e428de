libprofkit_a_SOURCES += \
	src/sampleprof/query/stack_tree.c src/sampleprof/query/stack_tree.h
