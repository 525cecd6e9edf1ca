if(KPACK_SANITIZE)
  return()
endif()

add_subdirectory(loader)

add_executable(kpack_launcher main.cpp options.cpp program_plan.cpp run_bundle.cpp)
target_include_directories(kpack_launcher PRIVATE .)
target_link_libraries(kpack_launcher PRIVATE kpack_cache kpack_host kpack_report dep::cli11)
kpack_link_static(kpack_launcher)
