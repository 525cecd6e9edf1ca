include(GoogleTest)

add_executable(unit_tests
  base_test.cpp bundle_test.cpp cache_test.cpp devices_test.cpp elf_test.cpp frameworks_test.cpp
  gpu_test.cpp host_test.cpp json_tree_test.cpp remote_test.cpp
  scheduler_test.cpp selection_test.cpp simulation.cpp support.cpp
  typed_text_test.cpp wheel_test.cpp)
target_link_libraries(unit_tests PRIVATE kpack_cache kpack_lab kpack_packer kpack_run GTest::gtest_main)
gtest_discover_tests(unit_tests TEST_PREFIX unit/ DISCOVERY_MODE PRE_TEST)
