# Tests of the core.
EXTRA_DIST += tests/cli/helpers.bash tests/unit/unit.h
