kpack_library(elf USES kpack_base)
