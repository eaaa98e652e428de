libprofkit_a_SOURCES += \
	src/pattern/filter.c src/pattern/filter.h \
	src/pattern/guesses.c src/pattern/guesses.h \
	src/pattern/hints.c src/pattern/hints.h \
	src/pattern/literals.c src/pattern/literals.h \
	src/pattern/options.h \
	src/pattern/patterns.c src/pattern/patterns.h \
	src/pattern/prefixes.c src/pattern/prefixes.h \
	src/pattern/regex.c src/pattern/regex.h \
	src/pattern/report.c src/pattern/report.h \
	src/pattern/search.c src/pattern/search.h \
	src/pattern/tester.h \
	src/pattern/verdicts.c src/pattern/verdicts.h
