# PK_CHECK_LIBRARY(HEADER, LIBRARY, FUNCTION, IF-FOUND, IF-NOT)
# For the libraries that have no pkg-config file. Leaves LIBS alone.
AC_DEFUN([PK_CHECK_LIBRARY],
[pk_found=no
AC_CHECK_HEADER([$1], [AC_CHECK_LIB([$2], [$3], [pk_found=yes])])
AS_IF([test "$pk_found" = yes], [$4], [$5])])

# PK_STRICT_WARNINGS
# Sets WARNING_CFLAGS. Only --enable-werror makes warnings fatal.
AC_DEFUN([PK_STRICT_WARNINGS],
[AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [strict warnings, as errors])])
WARNING_CFLAGS="-Wall -Wextra"
AS_IF([test "$enable_werror" = yes],
    [WARNING_CFLAGS="$WARNING_CFLAGS -Werror -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wvla"
     WARNING_CFLAGS="$WARNING_CFLAGS -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings"])
AC_SUBST([WARNING_CFLAGS])])
