# Binaries, and profiles generated from recordings of them.
libprofkit_a_SOURCES += src/cli/generate.c src/object/symbol_names.c src/object/symbol_names.h \
	src/object/binary.h src/object/debug_info.h src/object/discriminators.h \
	src/object/instructions.h src/object/probes.h
