kpack_library(cache USES kpack_bundle kpack_elf)
