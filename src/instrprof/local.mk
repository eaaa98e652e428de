libprofkit_a_SOURCES += \
	src/instrprof/edit.c src/instrprof/edit.h \
	src/instrprof/instrprof.h \
	src/instrprof/kind.c src/instrprof/kind.h \
	src/instrprof/options.h \
	src/instrprof/store.c src/instrprof/store.h

include src/instrprof/compare/local.mk
include src/instrprof/formats/local.mk
include src/instrprof/model/local.mk
include src/instrprof/order/local.mk
include src/instrprof/raw/local.mk
include src/instrprof/show/local.mk
include src/instrprof/transform/local.mk
