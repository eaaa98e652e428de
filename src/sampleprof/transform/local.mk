libprofkit_a_SOURCES += \
	src/sampleprof/transform/calls.h \
	src/sampleprof/transform/checksums.c \
	src/sampleprof/transform/cold.c \
	src/sampleprof/transform/filter.c \
	src/sampleprof/transform/fit.c \
	src/sampleprof/transform/flatten.c \
	src/sampleprof/transform/gathering.c src/sampleprof/transform/gathering.h \
	src/sampleprof/transform/icf.c \
	src/sampleprof/transform/namesakes.c \
	src/sampleprof/transform/nest.c \
	src/sampleprof/transform/outline.c \
	src/sampleprof/transform/prune.c \
	src/sampleprof/transform/remap.c \
	src/sampleprof/transform/scale.c \
	src/sampleprof/transform/searching.h \
	src/sampleprof/transform/transform.h
