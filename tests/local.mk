# The scripts, and the manual and tests of the core.

dist_bin_SCRIPTS = scripts/profkit-fleet
dist_man_MANS += \
	man/profkit.1 man/profkit-filter.1 man/profkit-fleet.1 man/profkit-llvm-profdata.1 \
	man/profkit-merge.1 man/profkit-show.1 man/profkit-formats.7 man/profkit-internals.7 \
	man/profkit-performance.7 \
	man/profkit-patterns.7

completiondir = $(datadir)/bash-completion/completions
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(completiondir)'
	$(INSTALL_DATA) $(srcdir)/scripts/completion.bash '$(DESTDIR)$(completiondir)/profkit'
	$(INSTALL_DATA) $(srcdir)/scripts/completion.bash '$(DESTDIR)$(completiondir)/profkit-fleet'
uninstall-local:
	rm -f '$(DESTDIR)$(completiondir)/profkit' '$(DESTDIR)$(completiondir)/profkit-fleet'

EXTRA_DIST += \
	README scripts/bench scripts/check-layers scripts/common.bash scripts/completion.bash scripts/demo \
	scripts/fuzz scripts/lint scripts/random-profile scripts/test .clang-format .clang-tidy \
	tests/cli/helpers.bash tests/data/monday.txt tests/data/tuesday.txt tests/unit/unit.h

command_tests += \
	tests/cli/compilers.bats tests/cli/defects.bats tests/cli/editing.bats tests/cli/faults.bats \
	tests/cli/fleet.bats tests/cli/formats.bats tests/cli/merge.bats tests/cli/patterns.bats \
	tests/cli/properties.bats tests/cli/recipes.bats tests/cli/show.bats tests/cli/stand_in.bats \
	tests/cli/usage.bats
unit_tests += \
	tests/unit/base_test tests/unit/filter_test tests/unit/formats_test tests/unit/profile_test
fuzzers += \
	tests/fuzz/binary_fuzzer tests/fuzz/gcov_fuzzer tests/fuzz/patterns_fuzzer \
	tests/fuzz/settings_fuzzer tests/fuzz/text_fuzzer
EXTRA_DIST += \
	tests/cli/core.bash tests/cli/faults.c tests/data/app.txt tests/data/ctx.txt \
	tests/fuzz/round_trip.h tests/fuzz/seeds/README tests/fuzz/seeds/binary tests/fuzz/seeds/gcov \
	tests/fuzz/seeds/patterns tests/fuzz/seeds/settings tests/fuzz/seeds/text \
	tests/unit/profiles.h
