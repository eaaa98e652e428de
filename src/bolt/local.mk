libprofkit_a_SOURCES += \
	src/bolt/as_samples.c src/bolt/as_samples.h \
	src/bolt/branch_batch.c src/bolt/branch_batch.h \
	src/bolt/events.c src/bolt/events.h \
	src/bolt/filter.c src/bolt/filter.h \
	src/bolt/kind.c src/bolt/kind.h \
	src/bolt/preagg_write.c src/bolt/preagg_write.h \
	src/bolt/profile.c src/bolt/profile.h \
	src/bolt/read.c \
	src/bolt/show.c src/bolt/show.h \
	src/bolt/text.h \
	src/bolt/write.c

if HAVE_BINARIES
libprofkit_a_SOURCES += \
	src/bolt/from_flow.c src/bolt/from_flow.h \
	src/bolt/functions.c src/bolt/functions.h
endif
