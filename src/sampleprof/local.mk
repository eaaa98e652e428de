libprofkit_a_SOURCES += \
	src/sampleprof/edit.c src/sampleprof/edit.h \
	src/sampleprof/encoding.c src/sampleprof/encoding.h \
	src/sampleprof/kind.c src/sampleprof/kind.h \
	src/sampleprof/options.h \
	src/sampleprof/sampleprof.h \
	src/sampleprof/store.c src/sampleprof/store.h \
	src/sampleprof/symbol_list.c src/sampleprof/symbol_list.h

include src/sampleprof/model/local.mk
include src/sampleprof/formats/local.mk
include src/sampleprof/transform/local.mk
include src/sampleprof/show/local.mk
include src/sampleprof/compare/local.mk
include src/sampleprof/preinline/local.mk
include src/sampleprof/query/local.mk
include src/sampleprof/export/local.mk
