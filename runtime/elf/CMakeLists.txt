kpack_library(elf SOURCES elf_view.cpp interpreter.cpp library_search.cpp versions.cpp USES kpack_base)
