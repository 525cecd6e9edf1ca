kpack_library(base USES dep::fmt dep::xxhash Threads::Threads)
