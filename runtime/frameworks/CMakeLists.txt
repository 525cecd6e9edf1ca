kpack_library(frameworks USES kpack_process dep::expat dep::json dep::pugixml)
