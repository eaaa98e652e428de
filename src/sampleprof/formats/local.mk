libprofkit_a_SOURCES += \
	src/sampleprof/formats/codecs.h \
	src/sampleprof/formats/extbinary.h \
	src/sampleprof/formats/extbinary_metadata.c src/sampleprof/formats/extbinary_metadata.h \
	src/sampleprof/formats/extbinary_read.c \
	src/sampleprof/formats/extbinary_write.c \
	src/sampleprof/formats/file.h \
	src/sampleprof/formats/formats.c src/sampleprof/formats/formats.h \
	src/sampleprof/formats/gcov.h \
	src/sampleprof/formats/gcov_read.c \
	src/sampleprof/formats/gcov_write.c \
	src/sampleprof/formats/llvm_binary.h \
	src/sampleprof/formats/llvm_binary_read.c \
	src/sampleprof/formats/llvm_binary_write.c \
	src/sampleprof/formats/losses.c src/sampleprof/formats/losses.h \
	src/sampleprof/formats/size_limit.c src/sampleprof/formats/size_limit.h \
	src/sampleprof/formats/text_comments.c src/sampleprof/formats/text_comments.h \
	src/sampleprof/formats/text_parse.c src/sampleprof/formats/text_parse.h \
	src/sampleprof/formats/text_read.c \
	src/sampleprof/formats/text_write.c
