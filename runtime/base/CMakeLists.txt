kpack_library(base
  SOURCES atomic_file.cpp digest.cpp environment.cpp error.cpp fd.cpp files.cpp format.cpp
          parallel.cpp path.cpp spawn.cpp text.cpp
  USES dep::fmt dep::xxhash Threads::Threads)
