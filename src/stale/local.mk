# Measuring a profile against a newer build.
libprofkit_a_SOURCES += src/cli/stale.c

if HAVE_BINARIES
libprofkit_a_SOURCES += \
	src/report/staleness.c src/report/staleness.h \
	src/stale/align.c src/stale/align.h \
	src/stale/chain.c src/stale/chain.h \
	src/stale/matching.c src/stale/matching.h \
	src/stale/outline.c src/stale/outline.h src/stale/outline_read.c \
	src/stale/renames.c src/stale/repair.c \
	src/stale/shift.c src/stale/shift.h \
	src/stale/sites.c \
	src/stale/staleness.c src/stale/staleness.h \
	src/stale/subjects.c
unit_tests += tests/unit/chain_test
endif

dist_man_MANS += man/profkit-stale.1
command_tests += tests/cli/stale.bats tests/cli/stale-recorded.bats
EXTRA_DIST += tests/cli/stale.bash
