if(KPACK_SANITIZE)
  return()
endif()

add_subdirectory(loader)
add_subdirectory(probe)

add_executable(kpack_launcher
  decoys.cpp doctor.cpp exec_program.cpp flag_hints.cpp lineup.cpp main.cpp needed_files.cpp
  option_values.cpp options.cpp program_plan.cpp pytest_options.cpp relocation.cpp remember.cpp reports.cpp run_bundle.cpp
  suite_command.cpp target.cpp unpacked.cpp)
target_include_directories(kpack_launcher PRIVATE .)
target_link_libraries(kpack_launcher PRIVATE kpack_cache kpack_host kpack_report dep::cli11)
kpack_link_static(kpack_launcher)
