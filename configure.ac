AC_PREREQ([2.70])
AC_INIT([profkit], [0.3.0])
AC_CONFIG_SRCDIR([src/main/main.c])
AC_CONFIG_AUX_DIR([.build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([src/config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects nostdinc tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_AWK
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
AC_SUBST([ARFLAGS], [cr])
PK_STRICT_WARNINGS

PKG_CHECK_MODULES([CORE], [libpcre2-8 libxxhash >= 0.8 yaml-0.1 libmd libdeflate zlib liblzma libzstd])
PK_CHECK_LIBRARY([bzlib.h], [bz2], [BZ2_bzDecompress], [],
    [AC_MSG_ERROR([libbz2 is missing (Debian: libbz2-dev)])])
PK_CHECK_LIBRARY([libiberty/demangle.h], [iberty], [cplus_demangle], [],
    [AC_MSG_ERROR([libiberty is missing (Debian: libiberty-dev)])])

AC_ARG_WITH([binaries],
    [AS_HELP_STRING([--without-binaries],
        [leave out what reads ELF files (libelf, libdw, Zydis)])],
    [], [with_binaries=auto])
have_binaries=no
AS_IF([test "$with_binaries" != no],
    [PKG_CHECK_MODULES([BINARIES], [libelf libdw],
        [PK_CHECK_LIBRARY([Zydis/Zydis.h], [Zydis], [ZydisDecoderInit], [have_binaries=yes])], [:])])
AS_CASE([$have_binaries,$with_binaries],
    [yes,*], [AC_DEFINE([HAVE_BINARIES], [1], [libelf, libdw and Zydis are present.])
              BINARIES_LIBS="$BINARIES_LIBS -lZydis"],
    [no,yes], [AC_MSG_ERROR([--with-binaries needs libelf, libdw and Zydis 4])],
    [BINARIES_CFLAGS= BINARIES_LIBS=])
AM_CONDITIONAL([HAVE_BINARIES], [test "$have_binaries" = yes])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_ENABLE([fuzzers],
    [AS_HELP_STRING([--enable-fuzzers], [build the libFuzzer targets, as scripts/fuzz does])])
AM_CONDITIONAL([FUZZERS], [test "$enable_fuzzers" = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
AC_MSG_NOTICE([reads binaries (generate, stale): $have_binaries; unit tests: $have_cmocka])
