# Each folder lists its own files in a local.mk.

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_builddir)/src -I$(top_srcdir)/src -include config.h \
	$(CORE_CFLAGS) $(BINARIES_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11 -pthread $(WARNING_CFLAGS)
PROFKIT_LIBS = libprofkit.a $(CORE_LIBS) $(BINARIES_LIBS) -lbz2 -liberty -lresolv -lm

bin_PROGRAMS = profkit
profkit_SOURCES = src/main/main.c
profkit_LDADD = $(PROFKIT_LIBS)
profkit_LDFLAGS =

# All but main(), so that tests and fuzzers can link it. Never installed.
noinst_LIBRARIES = libprofkit.a
libprofkit_a_SOURCES =
unit_tests =
command_tests =
fuzzers =
EXTRA_DIST = README .clang-format .clang-tidy
BUILT_SOURCES =
CLEANFILES =

include src/base/local.mk
include src/loss/local.mk
include src/names/local.mk
include src/address/local.mk
include src/object/local.mk
include src/pattern/local.mk
include src/report/local.mk
include src/kind/local.mk
include src/layout/local.mk
include src/bisect/local.mk
include src/bolt/local.mk
include src/perf/local.mk
include src/sampleprof/local.mk
include src/instrprof/local.mk
include src/generate/local.mk
include src/stale/local.mk
include src/coverage/local.mk
include src/load/local.mk
include src/job/local.mk
include src/cli/local.mk
include src/cli/llvm/local.mk
include src/main/local.mk
include man/local.mk
include scripts/local.mk
include tests/local.mk

# Units are linked with cmocka, and fuzzers, which are built only on request, without.
if FUZZERS
noinst_PROGRAMS = $(fuzzers)
LDADD = $(PROFKIT_LIBS)
AM_LDFLAGS = -fsanitize=fuzzer
else
LDADD = $(PROFKIT_LIBS) $(CMOCKA_LIBS)
if HAVE_CMOCKA
check_PROGRAMS = $(unit_tests)
endif
endif

TESTS = $(check_PROGRAMS) $(command_tests)
EXTRA_DIST += $(command_tests)
TEST_EXTENSIONS = .bats
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/.build-aux/tap-driver.sh
BATS_LOG_DRIVER = $(LOG_DRIVER)
BATS_LOG_COMPILER = bats --tap
AM_TESTS_ENVIRONMENT = export CMOCKA_MESSAGE_OUTPUT=TAP PROFKIT_BUILD='$(abs_top_builddir)';
