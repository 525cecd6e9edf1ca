find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(sum_test sum_test.cpp)
target_link_libraries(sum_test PRIVATE sum GTest::gtest_main)
target_compile_definitions(sum_test PRIVATE DATA_DIR="${CMAKE_CURRENT_SOURCE_DIR}/data")
gtest_discover_tests(sum_test PROPERTIES LABELS unit)

add_executable(report report.cpp)
target_link_libraries(report PRIVATE sum)
add_test(NAME write-report COMMAND report ${CMAKE_CURRENT_SOURCE_DIR}/data/numbers.txt report.txt)
add_test(NAME compare-report
  COMMAND ${CMAKE_COMMAND} -E compare_files report.txt ${CMAKE_CURRENT_SOURCE_DIR}/data/sum.txt)
set_tests_properties(compare-report PROPERTIES DEPENDS write-report)
