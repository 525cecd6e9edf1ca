kpack_library(packer
  SOURCES cmake/build_tree.cpp cmake/building.cpp cmake/ctest_files.cpp cmake/ctest_import.cpp
          cmake/ctest_order.cpp cmake/ctest_suites.cpp cmake/generated.cpp cmake/project_writer.cpp
          cmake/resolve.cpp cmake/tree_files.cpp cmake/unbuilt.cpp cmake/loose_sources.cpp
          collect/baked_paths.cpp collect/contents.cpp
          collect/file_facts.cpp collect/identity.cpp collect/inputs.cpp collect/plan.cpp
          collect/reach.cpp collect/secrets.cpp
          collect/suite_settings.cpp collect/suites.cpp collect/walker.cpp config/load.cpp
          config/table_reader.cpp config/tables.cpp kernels/architectures.cpp
          kernels/cuda_formats.cpp kernels/file_part.cpp kernels/formats.cpp kernels/gpu_survey.cpp
          kernels/hip_formats.cpp kernels/inventory.cpp kernels/side_files.cpp
          libraries/bindings.cpp libraries/closure.cpp libraries/companions.cpp
          libraries/elf_file.cpp libraries/glibc.cpp libraries/host_needs.cpp
          libraries/lib_flags.cpp libraries/licences.cpp libraries/locales.cpp libraries/search.cpp
          libraries/site_libraries.cpp python/python_packer.cpp python/python_uses.cpp
          python/survey.cpp trace/trace_suites.cpp trace/tracer.cpp
  USES kpack_bundle kpack_elf kpack_frameworks kpack_gpu kpack_host dep::toml dep::zlib)
target_include_directories(kpack_packer PUBLIC .)

kpack_library(lab
  SOURCES fleet/connection.cpp fleet/feeder.cpp fleet/fleet.cpp fleet/remote.cpp fleet/shipment.cpp
          merge/baseline.cpp merge/files.cpp merge/findings.cpp merge/judge.cpp merge/merge.cpp
          merge/reading.cpp merge/summaries.cpp
  USES kpack_report dep::json)
target_include_directories(kpack_lab PUBLIC .)
# A merge spends its time parsing JSON.
set_source_files_properties(merge/reading.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-lto")

kpack_library(looking SOURCES commands/inspect.cpp commands/why.cpp
  USES kpack_packer kpack_report dep::json)

if(KPACK_SANITIZE)
  return()
endif()

# To the packer, the launcher and the loader's parts are bytes. They are copied to fixed names
# for the assembly to include.
set(parts "")
foreach(part launcher shim audit preload probe redirector)
  set(copy ${CMAKE_CURRENT_BINARY_DIR}/${part}.bin)
  add_custom_command(OUTPUT ${copy} DEPENDS kpack_${part}
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:kpack_${part}> ${copy})
  list(APPEND parts ${copy})
endforeach()

# Our Python code is a zip file, which Python can run: the survey, and in target/ what bundles carry.
file(GLOB of_survey CONFIGURE_DEPENDS python/kpack_survey/*.py)
file(GLOB of_target CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/launcher/python/*.py)
add_custom_command(OUTPUT python.bin DEPENDS python/__main__.py ${of_survey} ${of_target}
  COMMAND ${CMAKE_COMMAND} -E rm -rf zip
  COMMAND ${CMAKE_COMMAND} -E make_directory zip/kpack_survey zip/target
  COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/python/__main__.py zip
  COMMAND ${CMAKE_COMMAND} -E copy ${of_survey} zip/kpack_survey
  COMMAND ${CMAKE_COMMAND} -E copy ${of_target} zip/target
  COMMAND ${CMAKE_COMMAND} -E chdir zip
          ${CMAKE_COMMAND} -E tar cf ../python.bin --format=zip __main__.py kpack_survey target)
list(APPEND parts ${CMAKE_CURRENT_BINARY_DIR}/python.bin)
set_source_files_properties(embedded.S PROPERTIES
  OBJECT_DEPENDS "${parts}" COMPILE_OPTIONS "-Wa,-I${CMAKE_CURRENT_BINARY_DIR}")

add_executable(kpack main.cpp embedded.S ${parts}
  commands/bundle.cpp commands/check.cpp commands/command_line.cpp commands/depfile.cpp
  commands/lab_commands.cpp commands/project.cpp)
target_link_libraries(kpack PRIVATE kpack_lab kpack_looking dep::cli11 dep::json)
set_target_properties(kpack PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
kpack_link_static(kpack)

configure_file(${PROJECT_SOURCE_DIR}/cmake/package/KpackConfig.cmake
  ${PROJECT_BINARY_DIR}/lib/cmake/Kpack/KpackConfig.cmake COPYONLY)
install(TARGETS kpack)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cmake DESTINATION lib)
