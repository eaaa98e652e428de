libprofkit_a_SOURCES += \
	src/sampleprof/compare/diff.c src/sampleprof/compare/diff.h \
	src/sampleprof/compare/diff_report.c src/sampleprof/compare/diff_report.h \
	src/sampleprof/compare/gates.c src/sampleprof/compare/gates.h \
	src/sampleprof/compare/overlap.c src/sampleprof/compare/overlap.h \
	src/sampleprof/compare/overlap_report.c src/sampleprof/compare/overlap_report.h \
	src/sampleprof/compare/pair.c src/sampleprof/compare/pair.h
