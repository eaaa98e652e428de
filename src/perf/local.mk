# Recordings and BOLT profiles.

libprofkit_a_SOURCES += \
	src/samples/accounting.c src/samples/accounting.h src/samples/counts.c \
	src/samples/counts.h src/samples/flow.c src/samples/flow.h src/samples/sample.h \
	src/samples/target.h

libprofkit_a_SOURCES += \
	src/perf/recording.h

libprofkit_a_SOURCES += \
	src/bolt/preagg_write.h

libprofkit_a_SOURCES += src/cli/recording.c src/cli/bolt.c
