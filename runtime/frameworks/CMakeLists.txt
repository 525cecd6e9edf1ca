kpack_library(frameworks USES kpack_gpu dep::expat dep::json dep::pugixml)
