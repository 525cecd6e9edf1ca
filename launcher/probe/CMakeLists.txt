# It runs on whichever glibc the tests get, so its references to libc must carry no version. Only a
# shared object may leave them so, and with an interpreter and an entry point it is a program too.
add_library(kpack_probe MODULE probe.cpp)
target_link_libraries(kpack_probe PRIVATE kpack_loader_support -Wl,--no-as-needed -l:libdl.so.2)
target_link_options(kpack_probe PRIVATE LINKER:-e,_start)
set_target_properties(kpack_probe PROPERTIES PREFIX "" SUFFIX "")
