kpack_library(bundle USES kpack_base kpack_gpu dep::archive dep::json dep::zstd)
