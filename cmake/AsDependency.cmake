# For FetchContent and add_subdirectory. kpack is a tool for the build machine, so it gets a build of
# its own, with none of the outer project's compilers or flags. That project gets what find_package gives.
include(ExternalProject)
set(KPACK_CROSS_ROOT "" CACHE PATH "A root with static libraries for the other CPU")
set(KPACK_EXECUTABLE ${PROJECT_BINARY_DIR}/own/bin/kpack CACHE FILEPATH "" FORCE)
ExternalProject_Add(kpack_itself
  SOURCE_DIR ${PROJECT_SOURCE_DIR}
  BINARY_DIR ${PROJECT_BINARY_DIR}/own
  CMAKE_ARGS -DKPACK_TESTS=OFF -DKPACK_SAMPLES=OFF -DKPACK_CROSS_ROOT=${KPACK_CROSS_ROOT}
  BUILD_ALWAYS ON
  BUILD_BYPRODUCTS ${KPACK_EXECUTABLE}
  INSTALL_COMMAND ""
  EXCLUDE_FROM_ALL ON)
include(${CMAKE_CURRENT_LIST_DIR}/package/KpackConfig.cmake)
add_dependencies(Kpack::kpack kpack_itself)
