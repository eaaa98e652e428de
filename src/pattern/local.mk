libprofkit_a_SOURCES += \
	src/pattern/filter.c src/pattern/filter.h \
	src/pattern/literals.c src/pattern/literals.h \
	src/pattern/options.h \
	src/pattern/patterns.c src/pattern/patterns.h \
	src/pattern/regex.c src/pattern/regex.h \
	src/pattern/search.c src/pattern/search.h
