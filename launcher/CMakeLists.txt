if(KPACK_SANITIZE)
  return()
endif()

add_subdirectory(loader)

add_executable(kpack_launcher
  exec_program.cpp flag_hints.cpp main.cpp option_values.cpp options.cpp program_plan.cpp remember.cpp reports.cpp
  run_bundle.cpp unpacked.cpp)
target_include_directories(kpack_launcher PRIVATE .)
target_link_libraries(kpack_launcher PRIVATE kpack_cache kpack_host kpack_report dep::cli11)
# Every bundle carries the launcher, and CLI11 is much of it.
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS -Os)
kpack_link_static(kpack_launcher)
