libprofkit_a_SOURCES += \
	src/instrprof/compare/as_samples.c src/instrprof/compare/as_samples.h \
	src/instrprof/compare/overlap.c src/instrprof/compare/overlap.h
