kpack_library(gpu
  SOURCES amd.cpp architecture.cpp cuda.cpp device_code.cpp devices.cpp driver.cpp
          known_libraries.cpp needs.cpp
  USES kpack_base)
