kpack_library(frameworks USES kpack_process dep::json dep::pugixml)
