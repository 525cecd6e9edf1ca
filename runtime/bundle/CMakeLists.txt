kpack_library(bundle USES kpack_base kpack_gpu dep::archive dep::json dep::zstd)
# Each run goes through every entry, and a Python environment has tens of thousands.
set_source_files_properties(index.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
