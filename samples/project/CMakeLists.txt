# A project of its own, to pack as it is: see docs/projects.md.
cmake_minimum_required(VERSION 3.25)
project(sums VERSION 1.0.0 LANGUAGES CXX)

add_library(sum SHARED sum.cpp)
target_include_directories(sum PUBLIC .)

enable_testing()
add_subdirectory(tests)

find_package(Kpack QUIET)
if(Kpack_FOUND)
  kpack_add_bundle(gpu-tests)
endif()
