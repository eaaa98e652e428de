libprofkit_a_SOURCES += \
	src/instrprof/formats/file.h \
	src/instrprof/formats/indexed.h \
	src/instrprof/formats/indexed_order.c src/instrprof/formats/indexed_order.h \
	src/instrprof/formats/indexed_read.c \
	src/instrprof/formats/indexed_write.c \
	src/instrprof/formats/lists.c src/instrprof/formats/lists.h \
	src/instrprof/formats/text.h \
	src/instrprof/formats/text_read.c \
	src/instrprof/formats/text_write.c \
	src/instrprof/formats/value_block.c src/instrprof/formats/value_block.h \
	src/instrprof/formats/versions.c src/instrprof/formats/versions.h \
	src/instrprof/formats/write.c src/instrprof/formats/write.h
