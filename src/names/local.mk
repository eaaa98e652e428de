libprofkit_a_SOURCES += \
	src/names/contexts.c src/names/contexts.h \
	src/names/demangle.c src/names/demangle.h \
	src/names/location.h \
	src/names/names.c src/names/names.h \
	src/names/spelling.c src/names/spelling.h
