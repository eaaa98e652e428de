if HAVE_BINARIES
libprofkit_a_SOURCES += \
	src/generate/accumulator.c src/generate/accumulator.h \
	src/generate/call_paths.c src/generate/call_paths.h \
	src/generate/contexts.c src/generate/contexts.h \
	src/generate/flat.c src/generate/flat.h \
	src/generate/generate.c src/generate/generate.h \
	src/generate/lone_branches.c src/generate/lone_branches.h \
	src/generate/measure.c src/generate/measure.h \
	src/generate/options.h \
	src/generate/ranges.c src/generate/ranges.h \
	src/generate/recursion.c src/generate/recursion.h \
	src/generate/shortfalls.c src/generate/shortfalls.h \
	src/generate/stack_counts.c src/generate/stack_counts.h \
	src/generate/symbolizer.c src/generate/symbolizer.h \
	src/generate/tail_calls.c src/generate/tail_calls.h \
	src/generate/traces.c src/generate/traces.h \
	src/generate/unsymbolized.h src/generate/unsymbolized_read.c \
	src/generate/unsymbolized_write.c \
	src/generate/unwind.c src/generate/unwind.h \
	src/generate/vtables.c src/generate/vtables.h
endif
