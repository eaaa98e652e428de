fuzzers += \
	tests/fuzz/binary_fuzzer \
	tests/fuzz/bolt_fuzzer \
	tests/fuzz/coverage_fuzzer \
	tests/fuzz/data_accesses_fuzzer \
	tests/fuzz/gcov_fuzzer \
	tests/fuzz/instr_indexed_fuzzer \
	tests/fuzz/instr_raw_fuzzer \
	tests/fuzz/instr_text_fuzzer \
	tests/fuzz/mangled_fuzzer \
	tests/fuzz/patterns_fuzzer \
	tests/fuzz/perf_data_fuzzer \
	tests/fuzz/perf_script_fuzzer \
	tests/fuzz/settings_fuzzer \
	tests/fuzz/text_fuzzer

if HAVE_BINARIES
fuzzers += \
	tests/fuzz/block_map_fuzzer \
	tests/fuzz/eh_frame_fuzzer \
	tests/fuzz/line_table_fuzzer \
	tests/fuzz/probes_fuzzer \
	tests/fuzz/unsymbolized_fuzzer
endif

EXTRA_DIST += \
	tests/fuzz/instr_harness.h \
	tests/fuzz/recording_harness.h \
	tests/fuzz/round_trip.h \
	tests/fuzz/seeds
