kpack_library(gpu
  SOURCES amd.cpp architecture.cpp cuda.cpp device_code.cpp devices.cpp driver.cpp
          known_libraries.cpp needs.cpp side_file_names.cpp
  USES kpack_base)
