kpack_library(bundle
  SOURCES bundle.cpp codec.cpp earlier_frames.cpp extract.cpp frame_writer.cpp index.cpp manifest.cpp manifest_gpu.cpp
          manifest_setup.cpp trailer.cpp unpack.cpp verify.cpp writer.cpp
  USES kpack_base kpack_gpu dep::archive dep::json dep::zstd)
