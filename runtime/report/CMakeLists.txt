kpack_library(report
  SOURCES console.cpp contents.cpp junit.cpp progress_bar.cpp terminal.cpp
  USES kpack_bundle kpack_run dep::pugixml)
