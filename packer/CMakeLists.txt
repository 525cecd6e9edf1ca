kpack_library(packer
  SOURCES cmake/build_tree.cpp cmake/building.cpp cmake/ctest_files.cpp cmake/ctest_import.cpp
          cmake/ctest_order.cpp cmake/ctest_suites.cpp cmake/generated.cpp cmake/project_writer.cpp
          cmake/resolve.cpp cmake/tree_files.cpp cmake/unbuilt.cpp cmake/loose_sources.cpp
          collect/baked_paths.cpp collect/contents.cpp collect/cpu_choice.cpp
          collect/file_facts.cpp collect/identity.cpp collect/inputs.cpp collect/plan.cpp
          collect/reach.cpp collect/secrets.cpp
          collect/suite_settings.cpp collect/suites.cpp collect/walker.cpp config/load.cpp
          config/table_reader.cpp config/tables.cpp kernels/architectures.cpp
          kernels/cuda_formats.cpp kernels/file_part.cpp kernels/formats.cpp kernels/gpu_survey.cpp
          kernels/hip_formats.cpp kernels/inventory.cpp kernels/side_files.cpp
          libraries/bindings.cpp libraries/closure.cpp libraries/companions.cpp
          libraries/elf_file.cpp libraries/glibc.cpp libraries/host_needs.cpp
          libraries/lib_flags.cpp libraries/licences.cpp libraries/locales.cpp libraries/search.cpp
          libraries/root_check.cpp libraries/site_libraries.cpp libraries/sysroot.cpp
          python/python_packer.cpp python/python_uses.cpp
          python/survey.cpp trace/trace_suites.cpp trace/tracer.cpp wheel/naming.cpp wheel/writing.cpp
  USES kpack_bundle kpack_elf kpack_frameworks kpack_gpu kpack_host dep::md dep::minizip dep::toml dep::zlib)
target_include_directories(kpack_packer PUBLIC .)

kpack_library(lab
  SOURCES fleet/connection.cpp fleet/feeder.cpp fleet/fleet.cpp fleet/remote.cpp fleet/shipment.cpp
          merge/baseline.cpp merge/files.cpp merge/findings.cpp merge/json_tree.cpp merge/judge.cpp
          merge/merge.cpp merge/reading.cpp merge/summaries.cpp
  USES kpack_report dep::json)
target_include_directories(kpack_lab PUBLIC .)
# A merge spends its time parsing JSON.
set_source_files_properties(merge/json_tree.cpp merge/reading.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-lto")

kpack_library(looking SOURCES commands/inspect.cpp commands/why.cpp
  USES kpack_packer kpack_report dep::json)

if(KPACK_SANITIZE)
  return()
endif()

include(${PROJECT_SOURCE_DIR}/cmake/Embedded.cmake)
set_source_files_properties(embedded.S PROPERTIES
  OBJECT_DEPENDS "${embedded}" COMPILE_OPTIONS "-Wa,-I${CMAKE_CURRENT_BINARY_DIR}")

add_executable(kpack main.cpp embedded.cpp embedded.S ${embedded}
  commands/bundle.cpp commands/check.cpp commands/command_line.cpp commands/depfile.cpp
  commands/lab_commands.cpp commands/manual.cpp commands/project.cpp)
target_link_libraries(kpack PRIVATE kpack_lab kpack_looking dep::cli11 dep::json)
set_target_properties(kpack PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
kpack_link_static(kpack)
