libprofkit_a_SOURCES += \
	src/sampleprof/model/body.c src/sampleprof/model/body.h \
	src/sampleprof/model/body_sum.c \
	src/sampleprof/model/builder.h \
	src/sampleprof/model/encode.c src/sampleprof/model/encode.h \
	src/sampleprof/model/findings.h \
	src/sampleprof/model/forest.c src/sampleprof/model/forest.h \
	src/sampleprof/model/merge.c \
	src/sampleprof/model/origin_keys.c \
	src/sampleprof/model/origins.c src/sampleprof/model/origins.h \
	src/sampleprof/model/packed.c src/sampleprof/model/packed.h \
	src/sampleprof/model/packed_read.h \
	src/sampleprof/model/packed_write.h \
	src/sampleprof/model/profile.c src/sampleprof/model/profile.h \
	src/sampleprof/model/settle.c \
	src/sampleprof/model/stream_sum.c \
	src/sampleprof/model/summary.c src/sampleprof/model/summary.h \
	src/sampleprof/model/survey.c src/sampleprof/model/survey.h \
	src/sampleprof/model/unpack.c src/sampleprof/model/unpack.h \
	src/sampleprof/model/usage.c src/sampleprof/model/usage.h \
	src/sampleprof/model/visit.c src/sampleprof/model/visit.h
