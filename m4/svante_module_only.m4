# SVANTE_CHECK_MODULE_ONLY: with --enable-cuda-module-only, finds the installed library
# and takes its libdir, in which it looks for the module. The conditional WHOLE
# holds otherwise.
AC_DEFUN([SVANTE_CHECK_MODULE_ONLY], [
AC_ARG_ENABLE([cuda-module-only],
  [AS_HELP_STRING([--enable-cuda-module-only],
    [build only the CUDA module, for the installed libsvante that pkg-config finds])])
AC_ARG_VAR([PKG_CONFIG], [what finds that library])

AS_IF([test "$enable_cuda_module_only" = yes], [
  AS_CASE([${with_cuda-yes}],
    [no], [AC_MSG_ERROR([--enable-cuda-module-only and --without-cuda leave nothing to build])],
    [yes|check], [with_cuda=yes])
  with_mpi=no

  SVANTE_FIND_PROGRAM([PKG_CONFIG], [pkg-config pkgconf], [false])
  AC_MSG_CHECKING([for the installed libsvante])
  installed_version=`$PKG_CONFIG --modversion svante 2>&AS_MESSAGE_LOG_FD`
  libdir=`$PKG_CONFIG --variable=libdir svante 2>&AS_MESSAGE_LOG_FD`
  AC_MSG_RESULT([${installed_version:-none}])
  AS_IF([test -z "$installed_version"],
    [AC_MSG_ERROR([pkg-config finds no libsvante; install libsvante-dev and pkg-config, or set PKG_CONFIG_PATH])],
    [test "$installed_version" != "$PACKAGE_VERSION"],
    [AC_MSG_ERROR([the installed libsvante is $installed_version, but this source is $PACKAGE_VERSION; the module has to be of the library's version])],
    [test ! -f "$libdir/libsvante.so"],
    [AC_MSG_ERROR([libsvante is not in $libdir, where svante.pc puts it; for a tree that was moved, set PKG_CONFIG='pkg-config --define-prefix'])])
])
AM_CONDITIONAL([WHOLE], [test "$enable_cuda_module_only" != yes])
])
