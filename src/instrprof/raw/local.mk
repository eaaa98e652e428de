libprofkit_a_SOURCES += \
	src/instrprof/raw/addresses.c src/instrprof/raw/addresses.h \
	src/instrprof/raw/builds.c src/instrprof/raw/builds.h \
	src/instrprof/raw/correlation.c src/instrprof/raw/correlation.h \
	src/instrprof/raw/schema.c src/instrprof/raw/schema.h \
	src/instrprof/raw/schemas.c src/instrprof/raw/schemas.h \
	src/instrprof/raw/names.c src/instrprof/raw/names.h \
	src/instrprof/raw/raw.c src/instrprof/raw/raw.h \
	src/instrprof/raw/run.c src/instrprof/raw/run.h \
	src/instrprof/raw/sections.c src/instrprof/raw/sections.h \
	src/instrprof/raw/unclaimed.c src/instrprof/raw/unclaimed.h
