kpack_library(lab USES kpack_report dep::json)
target_include_directories(kpack_lab PUBLIC ..)
# A merge spends its time parsing JSON.
set_source_files_properties(merge/reading.cpp merge/test_reading.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-lto")
