libprofkit_a_SOURCES += \
	src/bisect/command.c src/bisect/command.h \
	src/bisect/instr_mixtures.c \
	src/bisect/mixtures.h \
	src/bisect/sample_mixtures.c \
	src/bisect/search.c src/bisect/search.h \
	src/bisect/verdicts.c src/bisect/verdicts.h
