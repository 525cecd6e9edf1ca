kpack_library(gpu USES kpack_process)
