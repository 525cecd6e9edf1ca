kpack_library(base USES dep::fmt dep::xxhash Threads::Threads)
if(KPACK_CPU STREQUAL x86_64)
  # GCC would pass -mavx2 on to the link-time optimisation of the whole program.
  set_source_files_properties(digest_avx2.cpp PROPERTIES COMPILE_OPTIONS "-mavx2;-fno-lto;$<$<CONFIG:Release>:-O2>")
endif()
