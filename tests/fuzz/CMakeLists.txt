add_library(fuzz_support STATIC support.cpp)
target_link_libraries(fuzz_support PUBLIC kpack_packer kpack_report dep::json)

foreach(name bundle elf expression fatbin framework offload)
  # Without libFuzzer they are only compiled, so that the linter can read them.
  if(KPACK_SANITIZE)
    add_executable(fuzz_${name} ${name}.cpp)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${name}.cpp)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
endforeach()
target_link_libraries(fuzz_bundle PRIVATE kpack_looking)
