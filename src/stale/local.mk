if HAVE_BINARIES
libprofkit_a_SOURCES += \
	src/stale/align.c src/stale/align.h \
	src/stale/build.c src/stale/build.h \
	src/stale/build_read.c \
	src/stale/chain.c src/stale/chain.h \
	src/stale/flatten.c \
	src/stale/matching.c src/stale/matching.h \
	src/stale/renames.c \
	src/stale/repair.c \
	src/stale/report.c src/stale/report.h \
	src/stale/shift.c src/stale/shift.h \
	src/stale/sites.c \
	src/stale/staleness.c src/stale/staleness.h
endif
