libprofkit_a_SOURCES += \
	src/bisect/command.c src/bisect/command.h \
	src/bisect/mixture.c src/bisect/mixture.h \
	src/bisect/search.c src/bisect/search.h \
	src/bisect/verdicts.c src/bisect/verdicts.h
