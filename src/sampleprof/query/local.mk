libprofkit_a_SOURCES += \
	src/sampleprof/query/call_graph.c src/sampleprof/query/call_graph.h \
	src/sampleprof/query/calls.c src/sampleprof/query/calls.h \
	src/sampleprof/query/density.c src/sampleprof/query/density.h \
	src/sampleprof/query/function_counts.c src/sampleprof/query/function_counts.h \
	src/sampleprof/query/locate.c src/sampleprof/query/locate.h \
	src/sampleprof/query/source_lines.c src/sampleprof/query/source_lines.h \
	src/sampleprof/query/stack_tree.c src/sampleprof/query/stack_tree.h
