libprofkit_a_SOURCES += \
	src/instrprof/transform/divide.c \
	src/instrprof/transform/filter.c \
	src/instrprof/transform/prune.c \
	src/instrprof/transform/remap.c \
	src/instrprof/transform/shapes.c \
	src/instrprof/transform/supplement.c src/instrprof/transform/supplement.h \
	src/instrprof/transform/transform.h
