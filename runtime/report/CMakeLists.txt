kpack_library(report USES kpack_bundle kpack_cache kpack_host kpack_run dep::json dep::pugixml)

# The HTML report's page becomes two strings. The script loses its comments and indents, as every
# bundle carries it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.css page/page.html page/page.js)
file(READ page/page.css style)
file(READ page/page.js script)
file(READ page/page.html page)
string(REGEX REPLACE "/\\*\\*([^*]|\\*[^/])*\\*/" "" script "\n${script}")
string(REGEX REPLACE "\n *//[^\n]*" "" script "${script}")
string(REGEX REPLACE "\n[ \n]+" "\n" script "${script}")
string(CONFIGURE "${page}" page @ONLY)
string(REPLACE "{{data}}" ")page\";\nconstexpr const char* page_after_data = R\"page(" page "${page}")
file(CONFIGURE OUTPUT page_text.hpp @ONLY CONTENT
  "#pragma once\nconstexpr const char* page_before_data = R\"page(@page@)page\";\n")
target_include_directories(kpack_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
