libprofkit_a_SOURCES += \
	src/layout/c3.c src/layout/c3.h \
	src/layout/ext_tsp.c src/layout/ext_tsp.h \
	src/layout/graph.c src/layout/graph.h \
	src/layout/words.h

if HAVE_BINARIES
libprofkit_a_SOURCES += \
	src/layout/block_counts.c src/layout/block_counts.h \
	src/layout/namesakes.c src/layout/namesakes.h \
	src/layout/plan.c src/layout/plan.h \
	src/layout/propeller.c src/layout/propeller.h
endif
