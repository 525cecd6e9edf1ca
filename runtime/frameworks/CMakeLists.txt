kpack_library(frameworks USES kpack_gpu dep::expat dep::json dep::pugixml)

# These run once or more for each case, so their speed is worth their size.
set_source_files_properties(filter.cpp gtest_events.cpp gtest_output.cpp name_index.cpp streamed_session.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
