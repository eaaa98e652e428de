# Measuring a profile against a newer build.
libprofkit_a_SOURCES += src/cli/stale.c
