libprofkit_a_SOURCES += \
	src/names/canonical.c src/names/canonical.h \
	src/names/contexts.c src/names/contexts.h \
	src/names/demangle.c src/names/demangle.h \
	src/names/fitting.c src/names/fitting.h \
	src/names/itanium.c src/names/itanium.h \
	src/names/local_name.c src/names/local_name.h \
	src/names/location.h \
	src/names/name_reader.h \
	src/names/names.c src/names/names.h \
	src/names/remapping.c src/names/remapping.h \
	src/names/rust.c src/names/rust.h \
	src/names/shards.c src/names/shards.h \
	src/names/short_name.c src/names/short_name.h \
	src/names/spelling.c src/names/spelling.h \
	src/names/stem.c src/names/stem.h
