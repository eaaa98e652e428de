unit_tests += \
	tests/unit/base_test \
	tests/unit/bisect_test \
	tests/unit/canonical_test \
	tests/unit/filter_test \
	tests/unit/formats_test \
	tests/unit/layout_test \
	tests/unit/maps_test \
	tests/unit/packed_test \
	tests/unit/perf_data_test \
	tests/unit/perf_script_test \
	tests/unit/prefixes_test \
	tests/unit/preinline_test \
	tests/unit/profile_test \
	tests/unit/qualified_name_test \
	tests/unit/regex_test \
	tests/unit/short_name_test

if HAVE_BINARIES
unit_tests += \
	tests/unit/block_map_test \
	tests/unit/blocks_test \
	tests/unit/chain_test \
	tests/unit/object_test \
	tests/unit/recursion_test
endif

EXTRA_DIST += \
	tests/unit/perf_data_writer.h \
	tests/unit/invariants.h tests/unit/profiles.h \
	tests/unit/recording_fixture.h \
	tests/unit/unit.h
