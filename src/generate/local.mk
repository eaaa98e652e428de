# Binaries, and profiles generated from recordings of them.
libprofkit_a_SOURCES += src/cli/generate.c src/object/symbol_names.c src/object/symbol_names.h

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
	src/generate/unwound.c src/generate/unwound.h \
	src/object/binary.c src/object/binary.h \
	src/object/debug_info.c src/object/debug_info.h \
	src/object/discriminators.h \
	src/object/instructions.c src/object/instructions.h \
	src/object/leb.h \
	src/object/line_table.c src/object/line_table.h \
	src/object/probes.c src/object/probes.h \
	src/object/search.h
unit_tests += tests/unit/object_test
fuzzers += tests/fuzz/line_table_fuzzer tests/fuzz/probes_fuzzer
endif

dist_man_MANS += man/profkit-generate.1
command_tests += tests/cli/generate.bats tests/cli/generate-contexts.bats \
	tests/cli/generate-counts.bats
EXTRA_DIST += tests/cli/generate.bash tests/cli/walk-branches \
	tests/fuzz/seeds/line_table tests/fuzz/seeds/probes
