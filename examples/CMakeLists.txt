# A project that finds Svante by pkg-config:
#
#     cmake -S . -B build && cmake --build build
#
# If Svante is not in a usual place, add -DCMAKE_PREFIX_PATH=its-prefix.
cmake_minimum_required(VERSION 3.16)
project(svante_examples C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(Svante REQUIRED IMPORTED_TARGET svante)

add_executable(chain chain.c)
target_link_libraries(chain PRIVATE PkgConfig::Svante)

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)

  # The module comes as source, since a compiled one suits only one compiler.
  pkg_get_variable(svante_module svante fortran_source)
  add_library(svante_fortran STATIC ${svante_module})
  target_link_libraries(svante_fortran PUBLIC PkgConfig::Svante)

  add_executable(madelung madelung.f90)
  target_link_libraries(madelung PRIVATE svante_fortran)
endif()
