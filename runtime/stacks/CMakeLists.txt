kpack_library(stacks USES kpack_base dep::dw Threads::Threads)
