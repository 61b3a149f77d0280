# SVANTE_CHECK_LIBRARIES: looks for what libsvante cannot do without.
AC_DEFUN([SVANTE_CHECK_LIBRARIES], [
AC_OPENMP
AS_IF([test -z "$OPENMP_CFLAGS"],
      [AC_MSG_ERROR([OpenMP is needed; for clang, install libomp-dev])])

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
])
