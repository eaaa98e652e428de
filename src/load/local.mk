libprofkit_a_SOURCES += \
	src/load/bolt_load.c src/load/bolt_load.h \
	src/load/foreign.c src/load/foreign.h \
	src/load/load.c src/load/load.h \
	src/load/names_from.c src/load/names_from.h \
	src/load/normalize.c src/load/normalize.h \
	src/load/sources.c src/load/sources.h
