kpack_library(packer
  FOLDERS model options sources files libraries gpu paths trace pipeline output
  USES kpack_bundle kpack_elf kpack_frameworks kpack_gpu kpack_host kpack_run dep::md dep::minizip dep::toml dep::zlib)
target_include_directories(kpack_packer PUBLIC .)

# A file that kpack writes out as it is becomes a C++ string, which `#include <NAME.inc>` gives.
file(GLOB texts CONFIGURE_DEPENDS sources/kernel_repository/texts/*.*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${texts})
foreach(path ${texts})
  file(READ ${path} text)
  cmake_path(GET path FILENAME name)
  file(CONFIGURE OUTPUT texts/${name}.inc CONTENT "R\"text(@text@)text\"\n" @ONLY)
endforeach()
set_property(SOURCE sources/kernel_repository/texts.cpp PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/texts)

add_subdirectory(lab)

kpack_library(cli FOLDERS cli USES kpack_packer kpack_lab dep::cli11 dep::json)

if(KPACK_SANITIZE)
  return()
endif()

include(${PROJECT_SOURCE_DIR}/cmake/Embedded.cmake)
set_source_files_properties(cli/embedded.S PROPERTIES
  OBJECT_DEPENDS "${embedded}" COMPILE_OPTIONS "-Wa,-I${CMAKE_CURRENT_BINARY_DIR}")

add_executable(kpack cli/main.cpp cli/embedded.S ${embedded})
target_link_libraries(kpack PRIVATE kpack_cli)
set_target_properties(kpack PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
kpack_link_static(kpack)
