# Recordings and BOLT profiles.

libprofkit_a_SOURCES += \
	src/samples/accounting.c src/samples/accounting.h src/samples/counts.c \
	src/samples/counts.h src/samples/flow.c src/samples/flow.h src/samples/lines.c \
	src/samples/lines.h src/samples/sample.h src/samples/target.h

libprofkit_a_SOURCES += \
	src/perf/abi.h src/perf/attrs.c src/perf/attrs.h src/perf/data.c src/perf/data.h \
	src/perf/data_header.c src/perf/data_header.h src/perf/data_order.c \
	src/perf/data_order.h src/perf/data_sample.c src/perf/data_sample.h \
	src/perf/data_stream.c src/perf/data_stream.h src/perf/files.c src/perf/files.h \
	src/perf/intake.c src/perf/intake.h src/perf/maps.c src/perf/maps.h src/perf/recording.c \
	src/perf/recording.h src/perf/script.c src/perf/script.h src/perf/script_line.c \
	src/perf/script_line.h

libprofkit_a_SOURCES += \
	src/bolt/bolt_profile.c src/bolt/bolt_profile.h src/bolt/bolt_read.c \
	src/bolt/bolt_text.h src/bolt/bolt_write.c src/bolt/preagg_write.c \
	src/bolt/preagg_write.h

libprofkit_a_SOURCES += \
	src/cli/bolt.c src/cli/other_data.c src/cli/recording.c src/load/bolt_load.c \
	src/load/bolt_load.h src/report/bolt_report.c src/report/bolt_report.h \
	src/report/recording_report.c src/report/recording_report.h

# The recorder of branch stacks, which compiles itself when a test first runs it.
EXTRA_DIST += \
	tests/cli/recorder.bash tests/lbr-record/lbr-record tests/lbr-record/main.c \
	tests/lbr-record/perf_data.c tests/lbr-record/recorder.h tests/lbr-record/sampler.c \
	tests/lbr-record/script.c tests/lbr-record/tracee.c tests/lbr-record/translate.c \
	tests/lbr-record/workload.cpp
CLEANFILES += tests/recorder/lbr-record-*

unit_tests += tests/unit/perf_data_test tests/unit/perf_script_test
fuzzers += tests/fuzz/bolt_fuzzer tests/fuzz/perf_data_fuzzer tests/fuzz/perf_script_fuzzer
EXTRA_DIST += \
	tests/fuzz/recording_harness.h tests/unit/perf_data_writer.h tests/unit/recording_fixture.h
command_tests += tests/cli/bolt.bats tests/cli/recordings.bats
dist_man_MANS += man/profkit-bolt.7 man/profkit-recordings.7

EXTRA_DIST += \
	tests/fuzz/seeds/bolt/branches tests/fuzz/seeds/bolt/no-lbr \
	tests/fuzz/seeds/bolt/samples tests/fuzz/seeds/bolt/traces \
	tests/fuzz/seeds/perf_data/all-fields tests/fuzz/seeds/perf_data/compressed \
	tests/fuzz/seeds/perf_data/file tests/fuzz/seeds/perf_data/kernel \
	tests/fuzz/seeds/perf_data/losses tests/fuzz/seeds/perf_data/pipe-header \
	tests/fuzz/seeds/perf_data/processes tests/fuzz/seeds/perf_data/two-events \
	tests/fuzz/seeds/perf_script/branches tests/fuzz/seeds/perf_script/build-id \
	tests/fuzz/seeds/perf_script/chains tests/fuzz/seeds/perf_script/offsets \
	tests/fuzz/seeds/perf_script/processes tests/fuzz/seeds/perf_script/symbols
