fuzzers += \
	tests/fuzz/binary_fuzzer \
	tests/fuzz/bolt_fuzzer \
	tests/fuzz/gcov_fuzzer \
	tests/fuzz/patterns_fuzzer \
	tests/fuzz/perf_data_fuzzer \
	tests/fuzz/perf_script_fuzzer \
	tests/fuzz/settings_fuzzer \
	tests/fuzz/text_fuzzer

if HAVE_BINARIES
fuzzers += \
	tests/fuzz/line_table_fuzzer \
	tests/fuzz/probes_fuzzer
endif

EXTRA_DIST += \
	tests/fuzz/recording_harness.h \
	tests/fuzz/round_trip.h \
	tests/fuzz/seeds
