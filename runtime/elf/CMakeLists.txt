kpack_library(elf SOURCES interpreter.cpp library_search.cpp versions.cpp USES kpack_base)
