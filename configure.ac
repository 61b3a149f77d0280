AC_PREREQ([2.69])
AC_INIT([Svante], [1.0.0], [], [svante])
AC_CONFIG_SRCDIR([include/svante.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects no-define tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_AWK
AC_PROG_LN_S
AM_PROG_AR
# The library finds its CUDA module from its own file, so it has to be shared.
LT_INIT([disable-static])
SVANTE_FIND_PROGRAM([PERL], [perl], [perl])

AC_OPENMP
AS_IF([test -z "$OPENMP_CFLAGS"],
      [AC_MSG_ERROR([OpenMP is needed; for clang, install libomp-dev])])
AC_SEARCH_LIBS([sqrt], [m])
AC_SEARCH_LIBS([dlopen], [dl])

# Only the library links FFTW. Its thread libraries hold the planner's lock.
FFTW_LIBS="-lfftw3_threads -lfftw3f_threads -lfftw3 -lfftw3f"
saved_LIBS=$LIBS
LIBS="$FFTW_LIBS -lpthread $LIBS"
AC_CHECK_HEADER([fftw3.h], [AC_CHECK_FUNC([fftwf_make_planner_thread_safe], [have_fftw=yes])])
LIBS=$saved_LIBS
AS_IF([test "$have_fftw" != yes],
      [AC_MSG_ERROR([FFTW 3.3.6 or later is needed, in single and double precision and with threads; install libfftw3-dev])])
AC_SUBST([FFTW_LIBS])

AC_CHECK_HEADER([yaml.h], [AC_CHECK_LIB([yaml], [yaml_parser_parse], [YAML_LIBS=-lyaml])])
AS_IF([test -z "$YAML_LIBS"], [AC_MSG_ERROR([libyaml is needed; install libyaml-dev])])
AC_SUBST([YAML_LIBS])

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
AC_MSG_NOTICE([MPI library: $mpi_summary])
