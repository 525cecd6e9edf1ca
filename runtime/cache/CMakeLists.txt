kpack_library(cache USES kpack_bundle kpack_elf)
# Each run goes through every entry, and a Python environment has tens of thousands.
set_source_files_properties(library_tree.cpp run_tree.cpp tree_survey.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
