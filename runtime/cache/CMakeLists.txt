kpack_library(cache
  SOURCES eviction.cpp history.cpp library_tree.cpp lock.cpp one_run_cache.cpp places.cpp
          run_folder.cpp store.cpp usage.cpp workspace.cpp
  USES kpack_bundle kpack_elf)
