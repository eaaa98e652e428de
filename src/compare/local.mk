# Comparing and exporting profiles.
libprofkit_a_SOURCES += src/cli/diff.c src/cli/export.c src/cli/overlap.c
