libprofkit_a_SOURCES += \
	src/base/arena.c src/base/arena.h \
	src/base/buffer.c src/base/buffer.h \
	src/base/byte_order.h \
	src/base/byte_vector.h \
	src/base/child.c src/base/child.h \
	src/base/compiler.h \
	src/base/compression.c src/base/compression.h \
	src/base/compressor.c src/base/compressor.h \
	src/base/cursor.c src/base/cursor.h \
	src/base/decompressor.c src/base/decompressor.h \
	src/base/descriptor.c src/base/descriptor.h \
	src/base/error.c src/base/error.h \
	src/base/escape.c src/base/escape.h \
	src/base/heap.h \
	src/base/hex.c src/base/hex.h \
	src/base/index.c src/base/index.h \
	src/base/input.c src/base/input.h \
	src/base/lines.c src/base/lines.h \
	src/base/links.c src/base/links.h \
	src/base/log.c src/base/log.h \
	src/base/md5.c src/base/md5.h \
	src/base/memory.c src/base/memory.h \
	src/base/output.c src/base/output.h \
	src/base/parallel.c src/base/parallel.h \
	src/base/progress.c src/base/progress.h \
	src/base/ratio.c src/base/ratio.h \
	src/base/saturate.h \
	src/base/signals.c src/base/signals.h \
	src/base/sort.c src/base/sort.h \
	src/base/table.h \
	src/base/tempfile.c src/base/tempfile.h \
	src/base/text.c src/base/text.h \
	src/base/text_sort.c src/base/text_sort.h \
	src/base/uleb.h \
	src/base/vector.h \
	src/base/zlib.c src/base/zlib.h
