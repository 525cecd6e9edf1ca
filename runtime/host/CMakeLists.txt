kpack_library(host USES kpack_bundle kpack_elf kpack_gpu)
