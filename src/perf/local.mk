libprofkit_a_SOURCES += \
	src/perf/abi.h \
	src/perf/attrs.c src/perf/attrs.h \
	src/perf/binaries.h \
	src/perf/branch_template.c src/perf/branch_template.h \
	src/perf/data.c src/perf/data.h \
	src/perf/data_accesses.c src/perf/data_accesses.h \
	src/perf/data_header.c src/perf/data_header.h \
	src/perf/data_order.c src/perf/data_order.h \
	src/perf/data_parts.c src/perf/data_parts.h \
	src/perf/data_sample.c src/perf/data_sample.h \
	src/perf/data_stream.c src/perf/data_stream.h \
	src/perf/dispatch.c src/perf/dispatch.h \
	src/perf/files.c src/perf/files.h \
	src/perf/identity.c src/perf/identity.h \
	src/perf/kind.c src/perf/kind.h \
	src/perf/mapping_tree.c src/perf/mapping_tree.h \
	src/perf/maps.c src/perf/maps.h \
	src/perf/options.h \
	src/perf/range_text.c src/perf/range_text.h \
	src/perf/recording.c src/perf/recording.h \
	src/perf/script.c src/perf/script.h \
	src/perf/script_block.c src/perf/script_block.h \
	src/perf/script_branches.c src/perf/script_branches.h \
	src/perf/script_line.c src/perf/script_line.h \
	src/perf/script_records.c src/perf/script_records.h \
	src/perf/script_sample.c src/perf/script_sample.h \
	src/perf/show.c src/perf/show.h \
	src/perf/stats.h
