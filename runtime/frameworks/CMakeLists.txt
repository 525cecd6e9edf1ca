kpack_library(frameworks
  SOURCES case_list.cpp catch2.cpp catch2_v2_list.cpp choice.cpp doctest.cpp excerpt.cpp
          framework.cpp gtest.cpp gtest_console.cpp gtest_report.cpp gtest_verdicts.cpp plain.cpp
          pytest.cpp streamed_session.cpp xml_stream.cpp
  USES kpack_base dep::json dep::pugixml)
