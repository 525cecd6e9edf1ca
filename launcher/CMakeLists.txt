kpack_library(launcher_code FOLDERS prepare commands cli USES kpack_cache kpack_host kpack_report dep::cli11)
target_include_directories(kpack_launcher_code PUBLIC .)
if(KPACK_SANITIZE)
  return()
endif()

add_subdirectory(loader)
add_subdirectory(probe)

add_executable(kpack_launcher cli/main.cpp)
target_link_libraries(kpack_launcher PRIVATE kpack_launcher_code)
kpack_link_static(kpack_launcher)
# libstdc++'s last words name the exception's type, and so would bring a demangler into every bundle.
target_link_options(kpack_launcher PRIVATE
  LINKER:--defsym=_ZN9__gnu_cxx27__verbose_terminate_handlerEv=abort)
kpack_trim_libdw(kpack_launcher)
kpack_trim_zstd(kpack_launcher)

# To the packer these are bytes, which it takes from files of fixed names.
foreach(part ${KPACK_PARTS})
  set(copy ${PROJECT_BINARY_DIR}/parts/${part})
  add_custom_command(OUTPUT ${copy} DEPENDS kpack_${part}
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:kpack_${part}> ${copy})
  list(APPEND copies ${copy})
endforeach()
add_custom_target(kpack_parts ALL DEPENDS ${copies})
