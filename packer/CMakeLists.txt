kpack_library(packer
  SOURCES collect/contents.cpp collect/file_facts.cpp collect/inputs.cpp collect/plan.cpp
          collect/suite_settings.cpp collect/suites.cpp collect/walker.cpp
          config/config.cpp config/table_reader.cpp
          kernels/architectures.cpp kernels/cuda_formats.cpp kernels/file_part.cpp
          kernels/formats.cpp kernels/gpu_survey.cpp kernels/hip_formats.cpp kernels/inventory.cpp
          kernels/side_files.cpp
          libraries/bindings.cpp libraries/closure.cpp libraries/companions.cpp
          libraries/elf_file.cpp libraries/glibc.cpp libraries/host_needs.cpp libraries/lib_flags.cpp
          libraries/licences.cpp libraries/locales.cpp libraries/search.cpp
          libraries/site_libraries.cpp
          trace/trace_suites.cpp trace/tracer.cpp
  USES kpack_bundle kpack_elf kpack_frameworks kpack_gpu kpack_host dep::toml dep::zlib)
target_include_directories(kpack_packer PUBLIC .)

if(KPACK_SANITIZE)
  return()
endif()

# To the packer, the launcher and the loader's parts are bytes. They are copied to fixed names
# for the assembly to include.
set(parts "")
foreach(part launcher shim audit preload probe)
  set(copy ${CMAKE_CURRENT_BINARY_DIR}/${part}.bin)
  add_custom_command(OUTPUT ${copy} DEPENDS kpack_${part}
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:kpack_${part}> ${copy})
  list(APPEND parts ${copy})
endforeach()
set_source_files_properties(embedded.S PROPERTIES
  OBJECT_DEPENDS "${parts}" COMPILE_OPTIONS "-Wa,-I${CMAKE_CURRENT_BINARY_DIR}")

add_executable(kpack main.cpp embedded.S ${parts}
  commands/bundle.cpp commands/command_line.cpp commands/inspect.cpp commands/why.cpp)
target_link_libraries(kpack PRIVATE kpack_packer kpack_report dep::cli11 dep::json)
set_target_properties(kpack PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
kpack_link_static(kpack)
