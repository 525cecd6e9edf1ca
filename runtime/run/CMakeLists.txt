kpack_library(run USES kpack_frameworks kpack_gpu)
