kpack_library(base
  SOURCES atomic_file.cpp capture.cpp cmake_regex.cpp cores.cpp digest.cpp ending.cpp environment.cpp
          error.cpp fd.cpp files.cpp format.cpp keeper.cpp mount_namespace.cpp odd_starts.cpp
          parallel.cpp path.cpp process_tree.cpp relocator.cpp spawn.cpp text.cpp typed_text.cpp
          wire.cpp
  USES dep::fmt dep::xxhash Threads::Threads)
