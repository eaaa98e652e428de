# Binaries, and profiles generated from recordings of them.
libprofkit_a_SOURCES += src/cli/generate.c src/object/symbol_names.c src/object/symbol_names.h
