command_tests += \
	tests/cli/bisect.bats \
	tests/cli/bolt.bats \
	tests/cli/closed-loop.bats \
	tests/cli/compilers.bats \
	tests/cli/defects.bats \
	tests/cli/diff-fdata.bats \
	tests/cli/diff.bats \
	tests/cli/editing.bats \
	tests/cli/export.bats \
	tests/cli/faults.bats \
	tests/cli/fleet.bats \
	tests/cli/formats.bats \
	tests/cli/generate-contexts.bats \
	tests/cli/generate-counts.bats \
	tests/cli/generate-debug-info.bats \
	tests/cli/generate-fdata.bats \
	tests/cli/generate-identity.bats \
	tests/cli/generate-names.bats \
	tests/cli/generate-recordings.bats \
	tests/cli/generate.bats \
	tests/cli/golden.bats \
	tests/cli/instr-compilers.bats \
	tests/cli/instr-defects.bats \
	tests/cli/instr-formats.bats \
	tests/cli/instr-merge.bats \
	tests/cli/instr-reports.bats \
	tests/cli/layout.bats \
	tests/cli/merge.bats \
	tests/cli/misses.bats \
	tests/cli/options.bats \
	tests/cli/overlap.bats \
	tests/cli/patterns.bats \
	tests/cli/pipeline.bats \
	tests/cli/properties.bats \
	tests/cli/recipes.bats \
	tests/cli/recordings.bats \
	tests/cli/releases.bats \
	tests/cli/show.bats \
	tests/cli/stale-recorded.bats \
	tests/cli/stale.bats \
	tests/cli/stand_in.bats \
	tests/cli/usage.bats \
	tests/cli/views.bats

EXTRA_DIST += \
	tests/cli/applied-share \
	tests/cli/core.bash \
	tests/cli/drive-page \
	tests/cli/faults.c \
	tests/cli/generate.bash \
	tests/cli/helpers.bash \
	tests/cli/instr.bash \
	tests/cli/printed-patterns \
	tests/cli/recorder.bash \
	tests/cli/stale.bash \
	tests/cli/try-options \
	tests/cli/walk-branches
