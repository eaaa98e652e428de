libprofkit_a_SOURCES += \
	src/kind/applicability.c src/kind/applicability.h \
	src/kind/comments.c src/kind/comments.h \
	src/kind/conflicts.h \
	src/kind/format.c src/kind/format.h \
	src/kind/kind.h \
	src/kind/options.h \
	src/kind/rounding.h \
	src/kind/side.h \
	src/kind/summary.c src/kind/summary.h
