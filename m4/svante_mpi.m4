# SVANTE_CHECK_MPI: looks for MPI through its compiler wrapper, and for an FFTW
# that was built for it. Sets the conditional MPI, and mpi_summary to what will
# be built or why nothing is.
AC_DEFUN([SVANTE_CHECK_MPI], [
AC_ARG_WITH([mpi],
  [AS_HELP_STRING([--with-mpi], [require libsvante-mpi; by default it is built if MPI is found])],
  [], [with_mpi=check])
AC_ARG_VAR([MPICC], [MPI's compiler wrapper, which is only asked for its flags])
AC_ARG_VAR([MPI_CFLAGS], [MPI's compiler flags, in place of the wrapper's])
AC_ARG_VAR([MPI_LIBS], [MPI's linker flags, likewise])
AC_ARG_VAR([MPIEXEC], [what starts the ranks of the tests])

mpi_problem=
AS_IF([test "$with_mpi" = no], [mpi_problem="--without-mpi was given"],
  [test -z "$MPI_CFLAGS$MPI_LIBS"], [
  SVANTE_FIND_PROGRAM([MPICC], [mpicc])
  # Open MPI and MPICH both answer this with a whole command line.
  for word in `${MPICC:-true} -show 2>/dev/null`; do
    AS_CASE([$word],
      [-I*|-D*], [MPI_CFLAGS="${MPI_CFLAGS:+$MPI_CFLAGS }$word"],
      [-L*|-l*|-Wl,-rpath*|-Wl,/*|-pthread], [MPI_LIBS="${MPI_LIBS:+$MPI_LIBS }$word"])
  done
])

mpi_saved_CPPFLAGS=$CPPFLAGS
mpi_saved_LIBS=$LIBS
AS_IF([test -z "$mpi_problem"], [
  CPPFLAGS="$CPPFLAGS $MPI_CFLAGS"
  LIBS="$MPI_LIBS $LIBS"
  AC_MSG_CHECKING([for MPI 3 or later])
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[@%:@include <mpi.h>]],
      [[MPI_Comm node; return MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     mpi_problem="MPI was not found (install libopenmpi-dev, or set MPICC)"])
])

mpi_summary=built
AS_IF([test -z "$mpi_problem"], [
  FFTW_MPI_LIBS="-lfftw3_mpi -lfftw3f_mpi"
  LIBS="$FFTW_MPI_LIBS $FFTW_LIBS -lpthread $LIBS"
  AC_MSG_CHECKING([for FFTW-MPI])
  # One that was built for another MPI links too, but brings a second library.
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[@%:@include <fftw3-mpi.h>]],
      [[MPI_Init(0, 0); fftw_mpi_init(); fftwf_mpi_init();]])],
    [mpi_libraries=`ldd conftest$EXEEXT 2>/dev/null | grep -cE '^.lib(mpi|mpich)\.so'`
     AS_IF([test "$mpi_libraries" -gt 1], [fftw_mpi="built for another MPI"], [fftw_mpi=yes])],
    [fftw_mpi="not found (install libfftw3-mpi-dev)"])
  AC_MSG_RESULT([$fftw_mpi])
  AS_IF([test "$fftw_mpi" != yes],
    [FFTW_MPI_LIBS=
     mpi_summary="built without distributed P3M, because FFTW-MPI was $fftw_mpi"])
  SVANTE_FIND_PROGRAM([MPIEXEC], [mpiexec mpirun], [mpiexec])
], [test "$with_mpi" = yes],
  [AC_MSG_ERROR([libsvante-mpi was asked for, but $mpi_problem])],
  [mpi_summary="not built, because $mpi_problem"])
CPPFLAGS=$mpi_saved_CPPFLAGS
LIBS=$mpi_saved_LIBS

AM_CONDITIONAL([MPI], [test -z "$mpi_problem"])
AM_CONDITIONAL([FFTW_MPI], [test "$fftw_mpi" = yes])
AC_SUBST([FFTW_MPI_LIBS])
])
