# find_package(Kpack) gives the program Kpack::kpack, and:
#
#   kpack_add_bundle(NAME [ALL] [OUTPUT file] [CONFIG file] [TESTS path...] [TARGETS target...]
#                    [KERNELS path...] [DATA path[:dest]...] [DEPENDS target...] [OPTIONS flag...])
#
# It adds a target NAME, which packs again only when an input has changed. With none of CONFIG, TESTS
# and TARGETS, it packs the CTest tests of the current folder and those below it.
cmake_policy(VERSION 3.20...3.25)

find_program(KPACK_EXECUTABLE kpack HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" REQUIRED)
if(NOT TARGET Kpack::kpack)
  add_executable(Kpack::kpack IMPORTED GLOBAL)
  set_target_properties(Kpack::kpack PROPERTIES IMPORTED_LOCATION "${KPACK_EXECUTABLE}")
endif()

function(_kpack_built_targets folder result)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  get_directory_property(folders DIRECTORY "${folder}" SUBDIRECTORIES)
  set(found "")
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    get_target_property(excluded ${target} EXCLUDE_FROM_ALL)
    if(type MATCHES "EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY" AND NOT excluded)
      list(APPEND found ${target})
    endif()
  endforeach()
  foreach(below IN LISTS folders)
    get_directory_property(excluded DIRECTORY "${below}" EXCLUDE_FROM_ALL)
    if(NOT excluded)
      _kpack_built_targets("${below}" more)
      list(APPEND found ${more})
    endif()
  endforeach()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# A test may be defined after the bundle, so this waits for the project's end.
function(_kpack_depend_on_all name)
  _kpack_built_targets("${CMAKE_SOURCE_DIR}" targets)
  if(targets)
    add_dependencies(${name} ${targets})
  endif()
endfunction()

function(kpack_add_bundle name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ALL" "OUTPUT;CONFIG" "TESTS;TARGETS;KERNELS;DATA;DEPENDS;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "kpack_add_bundle does not know: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  # Ninja cannot have a target and a file of one name, so the bundle lies in a folder.
  if(NOT arg_OUTPUT)
    set(arg_OUTPUT "bundles/${name}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.kpack.d")
  set(flags -o "${arg_OUTPUT}" --depfile "${depfile}")

  if(NOT (arg_CONFIG OR arg_TESTS OR arg_TARGETS))
    set(arg_TESTS "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  foreach(kind TESTS KERNELS DATA CONFIG)
    string(TOLOWER ${kind} flag)
    foreach(path IN LISTS arg_${kind})
      if(NOT path MATCHES "^\\$<")
        cmake_path(ABSOLUTE_PATH path BASE_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
      endif()
      list(APPEND flags --${flag} "${path}")
    endforeach()
  endforeach()
  foreach(target IN LISTS arg_TARGETS)
    list(APPEND flags --tests "$<TARGET_FILE:${target}>")
  endforeach()
  if(CMAKE_CONFIGURATION_TYPES)
    list(APPEND flags --configuration "$<CONFIG>")
  endif()

  add_custom_command(OUTPUT "${arg_OUTPUT}"
    COMMAND Kpack::kpack bundle ${flags} ${arg_OPTIONS}
    DEPENDS Kpack::kpack "${KPACK_EXECUTABLE}" ${arg_TARGETS} ${arg_DEPENDS}
    DEPFILE "${depfile}"
    COMMENT "Packing ${name}"
    VERBATIM)
  if(arg_ALL)
    set(all ALL)
  endif()
  add_custom_target(${name} ${all} DEPENDS "${arg_OUTPUT}")
  if(arg_TESTS OR arg_CONFIG)
    cmake_language(EVAL CODE
      "cmake_language(DEFER DIRECTORY [=[${CMAKE_SOURCE_DIR}]=] CALL _kpack_depend_on_all ${name})")
  endif()
endfunction()
