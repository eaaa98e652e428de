libprofkit_a_SOURCES += \
	src/perf/abi.h \
	src/perf/attrs.c src/perf/attrs.h \
	src/perf/data.c src/perf/data.h \
	src/perf/data_header.c src/perf/data_header.h \
	src/perf/data_order.c src/perf/data_order.h \
	src/perf/data_sample.c src/perf/data_sample.h \
	src/perf/data_stream.c src/perf/data_stream.h \
	src/perf/dispatch.c src/perf/dispatch.h \
	src/perf/files.c src/perf/files.h \
	src/perf/kind.c src/perf/kind.h \
	src/perf/maps.c src/perf/maps.h \
	src/perf/options.h \
	src/perf/recording.c src/perf/recording.h \
	src/perf/script.c src/perf/script.h \
	src/perf/script_line.c src/perf/script_line.h \
	src/perf/show.c src/perf/show.h \
	src/perf/stats.h
