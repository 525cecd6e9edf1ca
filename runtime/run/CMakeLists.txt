kpack_library(run USES kpack_frameworks kpack_gpu)

# These run once or more for each case, so their speed is worth their size.
set_source_files_properties(attempt_log.cpp verdicts.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
