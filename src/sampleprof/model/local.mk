libprofkit_a_SOURCES += \
	src/sampleprof/model/body.c src/sampleprof/model/body.h \
	src/sampleprof/model/body_sum.c \
	src/sampleprof/model/builder.c src/sampleprof/model/builder.h \
	src/sampleprof/model/check.c src/sampleprof/model/check.h \
	src/sampleprof/model/features.h \
	src/sampleprof/model/merge.c \
	src/sampleprof/model/origin_keys.c \
	src/sampleprof/model/origins.c src/sampleprof/model/origins.h \
	src/sampleprof/model/pack.c src/sampleprof/model/pack.h \
	src/sampleprof/model/profile.c src/sampleprof/model/profile.h \
	src/sampleprof/model/record.h \
	src/sampleprof/model/record_builder.h \
	src/sampleprof/model/record_check.c \
	src/sampleprof/model/record_decode.c \
	src/sampleprof/model/record_encode.c \
	src/sampleprof/model/record_items.h \
	src/sampleprof/model/record_sum.c src/sampleprof/model/record_sum.h \
	src/sampleprof/model/repack.c \
	src/sampleprof/model/settle.c \
	src/sampleprof/model/summary.c src/sampleprof/model/summary.h \
	src/sampleprof/model/usage.c src/sampleprof/model/usage.h
