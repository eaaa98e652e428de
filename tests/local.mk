include tests/cli/local.mk
include tests/fuzz/local.mk
include tests/unit/local.mk

# lbr-record, the recorder of branch stacks, compiles itself when a test first runs it.
EXTRA_DIST += tests/constructs tests/data tests/lbr-record
CLEANFILES += tests/recorder/lbr-record-*
