# SVANTE_CHECK_CUDA: looks for a working nvcc and the static CUDA runtime. Sets
# the conditional CUDA, and cuda_summary to what will be built or why nothing is.
AC_DEFUN([SVANTE_CHECK_CUDA], [
AC_ARG_WITH([cuda],
  [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@],
    [require the CUDA module, from the toolkit in DIR; by default it is built if nvcc is found])],
  [], [with_cuda=check])
AC_ARG_WITH([cuda-arch],
  [AS_HELP_STRING([--with-cuda-arch=LIST],
    [build for these GPUs only, such as 90 or sm_80,sm_90])])
AC_ARG_VAR([NVCC], [CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [more flags for it, such as -ccbin g++-12])

cuda_problem=
AS_CASE([$with_cuda],
  [no], [cuda_problem="--without-cuda was given"],
  [yes|check], [SVANTE_FIND_PROGRAM([NVCC], [nvcc], [], [$PATH:$CUDA_HOME/bin:/usr/local/cuda/bin])],
  [SVANTE_FIND_PROGRAM([NVCC], [nvcc], [], [$with_cuda/bin])])
AS_IF([test -z "$cuda_problem$NVCC"], [cuda_problem="nvcc was not found"])

AS_IF([test -z "$cuda_problem"], [
  # Code for sm_80 also runs on sm_86 and sm_89. The driver compiles the PTX
  # for GPUs that came later than the last of the list.
  cuda_archs=`echo "${with_cuda_arch:-75 80 90}" | sed 's/sm_//g; s/,/ /g'`
  for arch in $cuda_archs; do
    CUDA_GENCODE="$CUDA_GENCODE -gencode arch=compute_$arch,code=sm_$arch"
    CUDA_ARCHITECTURES="${CUDA_ARCHITECTURES}sm_$arch "
  done
  CUDA_GENCODE="$CUDA_GENCODE -gencode arch=compute_$arch,code=compute_$arch"
  CUDA_ARCHITECTURES="${CUDA_ARCHITECTURES}and later"

  AC_MSG_CHECKING([whether $NVCC compiles for $CUDA_ARCHITECTURES])
  cat > conftest.cu <<_EOF
@%:@include <cub/version.cuh>
@%:@include <cufftXt.h>
@%:@include <nvrtc.h>
__global__ void kernel(const __grid_constant__ int n, int *out) { *out = n; }
_EOF
  AS_IF([AC_RUN_LOG([$NVCC $NVCCFLAGS $CUDA_GENCODE -std=c++17 -c conftest.cu >&2])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     cuda_problem="$NVCC cannot compile for $CUDA_ARCHITECTURES (CUDA 11.8 or later, with cuFFT and NVRTC, is needed; see config.log)"])
  rm -f conftest.cu conftest.o
])

AS_IF([test -z "$cuda_problem"], [
  # What is called may be a wrapper, such as ccache, so nvcc says where it is.
  cuda_root=`$NVCC --dryrun -c conftest.cu 2>&1 | sed -n '/_HERE_=/{s/.*_HERE_=//p;q;}'`
  cuda_root=`readlink -f "$cuda_root/nvcc"`
  cuda_root=${cuda_root%/bin/*}
  CUDA_LIBS="-lcudart_static -lstdc++ -lrt -lpthread"
  for dir in "$cuda_root"/lib64 "$cuda_root"/lib "$cuda_root"/targets/*/lib; do
    AS_IF([test -f "$dir/libcudart_static.a"], [CUDA_LIBS="-L$dir $CUDA_LIBS"; CUDA_LIBRARY_DIR=$dir; break])
  done
  cuda_saved_LIBS=$LIBS
  LIBS="$CUDA_LIBS $LIBS"
  AC_CHECK_FUNC([cudaGetDeviceCount], [],
    [cuda_problem="libcudart_static.a was not found under $cuda_root"])
  LIBS=$cuda_saved_LIBS
])

AS_IF([test -z "$cuda_problem"], [cuda_summary="built for $CUDA_ARCHITECTURES"],
  [test "$with_cuda" = check && test -z "$with_cuda_arch" || test "$with_cuda" = no],
  [cuda_summary="not built, because $cuda_problem"],
  [AC_MSG_ERROR([the CUDA module was asked for, but $cuda_problem])])

AS_IF([test "$enable_werror" = yes], [CUDA_WERROR="--Werror=all-warnings --compiler-options=-Werror"])
AM_CONDITIONAL([CUDA], [test -z "$cuda_problem"])
AC_SUBST([CUDA_GENCODE])
AC_SUBST([CUDA_ARCHITECTURES])
AC_SUBST([CUDA_LIBS])
AC_SUBST([CUDA_LIBRARY_DIR])
AC_SUBST([CUDA_WERROR])
])
