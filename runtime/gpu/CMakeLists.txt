kpack_library(gpu SOURCES driver.cpp USES kpack_base)
