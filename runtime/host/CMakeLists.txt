kpack_library(host
  SOURCES checkup.cpp discovery.cpp find_library.cpp host.cpp host_python.cpp installed_library.cpp
          kernel_families.cpp kfd.cpp library_choice.cpp nvidia.cpp requirements.cpp
          test_environment.cpp
  USES kpack_bundle kpack_elf kpack_gpu)
