# Each sample builds where its compiler is found, into build/samples/tests/NAME. That folder holds
# nothing else, so `kpack bundle --tests build/samples/tests` takes them all.
find_package(GTest REQUIRED)

set(tests_folder ${CMAKE_CURRENT_BINARY_DIR}/tests)
set(kernels_folder ${CMAKE_CURRENT_BINARY_DIR}/kernels)
file(MAKE_DIRECTORY ${kernels_folder})

add_library(sample_reference STATIC common/reference.cpp)
target_include_directories(sample_reference PUBLIC .)
target_link_libraries(sample_reference PUBLIC kpack_warnings)

# sample_test(FOLDER NAME SOURCE...) makes the target sample_FOLDER_NAME.
function(sample_test folder name)
  set(target sample_${folder}_${name})
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE sample_reference GTest::gtest_main)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${tests_folder}/${folder})
endfunction()

add_library(sample_gpu_tests OBJECT EXCLUDE_FROM_ALL gpu/kernels_test.cpp)
target_link_libraries(sample_gpu_tests PRIVATE sample_reference GTest::gtest)

add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(hip)
add_subdirectory(opencl)

# project/ is built by itself. Its code is compiled here too, for the warnings and the linter.
add_library(sample_project OBJECT project/sum.cpp project/tests/report.cpp project/tests/sum_test.cpp)
target_include_directories(sample_project PRIVATE project)
target_compile_definitions(sample_project PRIVATE DATA_DIR="data")
target_link_libraries(sample_project PRIVATE kpack_warnings GTest::gtest)
