find_package(GTest REQUIRED)

add_subdirectory(unit)
add_subdirectory(fuzz)
if(KPACK_SANITIZE)
  return()
endif()
add_subdirectory(fixtures)

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} integration/*/*.sh stress/*.sh)
# Only scripts/stress runs these.
list(REMOVE_ITEM scripts stress/large-files.sh stress/old-bundles.sh stress/silent-host.sh)
foreach(script ${scripts})
  string(REGEX REPLACE "^integration/|\\.sh$" "" name ${script})
  add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT KPACK_BUILD=${PROJECT_BINARY_DIR} SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()
