#include "gpu/driver.hpp"

namespace kpack {

// libcuda* and libnv* would be too wide: libcudart, libnvrtc and libnvJitLink are the toolkit's.
bool is_driver_library(const std::string& name) {
  static const Strings patterns{
      "libcuda.so*",          // The driver API, and the toolkit's stub of it.
      "libcudadebugger.so*",  // Its debugger back end.
      "libnvidia-*.so*",      // NVML, the PTX compiler, OpenCL, video, and the cores of GL.
      "libnvcuvid.so*",       // Video decoding.
      "libnvoptix.so*",       // Ray tracing.
      "lib*_nvidia.so*",      // The vendor's halves of GLX, EGL, GLES and VDPAU.
      "libdxcore.so*",        // WSL.
      "libnvdxgdmal.so*",     // WSL.
      "libcuda_loader.so*",   // WSL.
      "libnvrm_*.so*",        // Jetson.
      "libnvsci*.so*",        // Jetson.
  };
  return matches_any(patterns, name);
}

Strings driver_folders(const std::string& triplet) {
  return {
      "/usr/lib/" + triplet + "/nvidia/current",  // Debian.
      "/usr/lib/" + triplet + "/nvidia",          // Jetson, from JetPack 6,
      "/usr/lib/" + triplet + "/tegra",           // and before.
      "/usr/lib/wsl/lib",                         // WSL 2.
      "/run/nvidia/driver/usr/lib/" + triplet,    // The driver's container,
      "/run/nvidia/driver/usr/lib64",             // on either kind of base.
      "/usr/local/nvidia/lib64",                  // GKE pods.
  };
}

}  // namespace kpack
