kpack_library(process USES kpack_base kpack_stacks)
