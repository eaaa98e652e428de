libprofkit_a_SOURCES += \
	src/load/identify.c src/load/identify.h \
	src/load/kinds.c src/load/kinds.h \
	src/load/load.c src/load/load.h \
	src/load/names_from.c src/load/names_from.h \
	src/load/sorts.c src/load/sorts.h \
	src/load/sources.c src/load/sources.h \
	src/load/weights.c src/load/weights.h
