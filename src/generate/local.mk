if HAVE_BINARIES
libprofkit_a_SOURCES += \
	src/generate/contexts.c src/generate/contexts.h \
	src/generate/draft.c src/generate/draft.h \
	src/generate/flat.c src/generate/flat.h \
	src/generate/generate.c src/generate/generate.h \
	src/generate/paths.c src/generate/paths.h \
	src/generate/places.c src/generate/places.h \
	src/generate/program.c src/generate/program.h \
	src/generate/runs.c src/generate/runs.h \
	src/generate/tail_calls.c src/generate/tail_calls.h \
	src/generate/traces.c src/generate/traces.h \
	src/generate/unwind.c src/generate/unwind.h \
	src/generate/unwound.c src/generate/unwound.h
endif
