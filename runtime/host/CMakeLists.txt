kpack_library(host SOURCES host.cpp library_choice.cpp requirements.cpp
  USES kpack_bundle kpack_elf kpack_gpu)
