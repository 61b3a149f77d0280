# SVANTE_FIND_PROGRAM: AC_PATH_PROGS, but it keeps what the user gave. Autoconf's
# own silently drops a bare name, such as MPICC=mpicc.mpich.
AC_DEFUN([SVANTE_FIND_PROGRAM], [AS_IF([test -z "$$1"], [AC_PATH_PROGS($@)])])
