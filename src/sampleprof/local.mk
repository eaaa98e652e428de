libprofkit_a_SOURCES += \
	src/sampleprof/edit.c src/sampleprof/edit.h

include src/sampleprof/model/local.mk
include src/sampleprof/formats/local.mk
include src/sampleprof/transform/local.mk
include src/sampleprof/show/local.mk
include src/sampleprof/compare/local.mk
include src/sampleprof/export/local.mk
