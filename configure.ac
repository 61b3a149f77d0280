AC_PREREQ([2.69])
AC_INIT([Svante], [1.0.0], [], [svante])
AC_CONFIG_SRCDIR([include/svante.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects no-define tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

SVANTE_CHECK_MODULE_ONLY

AC_PROG_CC
AC_PROG_AWK
AC_PROG_LN_S
AM_PROG_AR
# The library finds its CUDA module from its own file, so it has to be shared.
LT_INIT([disable-static])
SVANTE_FIND_PROGRAM([PERL], [perl])
AS_IF([test -z "$PERL"], [AC_MSG_ERROR([Perl is needed; install perl])])

AC_SEARCH_LIBS([sqrt], [m])
AC_SEARCH_LIBS([dlopen], [dl])
AS_IF([test "$enable_cuda_module_only" != yes], [SVANTE_CHECK_LIBRARIES])

AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

AC_ARG_ENABLE([werror],
              [AS_HELP_STRING([--enable-werror], [make warnings errors])])
WARNING_CFLAGS="-Wall -Wextra -Wconversion -Wshadow -Wmissing-prototypes"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_ARG_ENABLE([fuzzers],
              [AS_HELP_STRING([--enable-fuzzers],
                              [link tests/fuzz-* with libFuzzer, under ASan and UBSan; needs clang])])
AS_IF([test "$enable_fuzzers" = yes],
      [FUZZ_CFLAGS="-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"])
AC_SUBST([FUZZ_CFLAGS])
AM_CONDITIONAL([FUZZERS], [test "$enable_fuzzers" = yes])

# A system's own library path needs no help, and packagers forbid it.
AM_CONDITIONAL([MOVABLE], [test "$prefix" != /usr])

SVANTE_CHECK_CUDA
SVANTE_CHECK_MPI

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([CUDA module: $cuda_summary])
AS_IF([test "$enable_cuda_module_only" = yes],
      [AC_MSG_NOTICE([Nothing else is built. The module goes to $libdir/$PACKAGE])],
      [AC_MSG_NOTICE([MPI library: $mpi_summary])])
