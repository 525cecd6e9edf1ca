kpack_library(frameworks
  SOURCES excerpt.cpp framework.cpp gtest.cpp gtest_console.cpp gtest_report.cpp
          gtest_verdicts.cpp plain.cpp
  USES kpack_base dep::pugixml)
