// Asks NVIDIA's driver for its devices. The static launcher cannot load a library, and a driver may
// hang or crash, so this is a program of its own. Its one argument is the library to open.
//
// Each line of output has a mark, a key, a tab and a value. gpu/vendors/nvidia_devices.cpp reads
// the lines. Each call is announced before it is made, so that a call that hangs can be named.
#include <dlfcn.h>

#include <array>

#include "loader/system_calls.hpp"
#include "loader/text_buffer.hpp"

namespace kpack::loader {
namespace {

// From cuda.h.
constexpr int compute_mode = 20;
constexpr int capability_major = 75;
constexpr int capability_minor = 76;

void* driver;
std::array<char, 1024> line;

template <typename Value>
void print_field(std::string_view key, Value value) {
  const std::string_view text =
      (TextBuffer(line) << "\nkpack-probe " << key << "\t" << value << "\n").c_str();
  system_call(SYS_write, 1, address_of(text.data()), static_cast<long>(text.size()));
}

void print_number(std::string_view key, int number) {
  print_field(key, static_cast<unsigned long>(static_cast<unsigned>(number)));
}

// The result is 0 for success, and -1 where the driver lacks the function.
template <typename... Arguments>
int call(const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, name));
  if (function == nullptr) return -1;
  print_field("calling", name);
  return function(arguments...);
}

template <typename... Arguments>
bool require(const char* name, Arguments... arguments) {
  const int result = call(name, arguments...);
  if (result < 0) print_field("lacks", name);
  if (result > 0) print_number("error", result);
  return result == 0;
}

void print_uuid(std::string_view key, const char* function, int device) {
  std::array<unsigned char, 16> bytes{};
  if (call(function, bytes.data(), device) != 0) return;
  std::array<char, 40> room{};
  TextBuffer text(room);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const char* digits = "0123456789abcdef";
    if (i == 4 || i == 6 || i == 8 || i == 10) text << "-";
    text << std::string_view(digits + bytes[i] / 16, 1)
         << std::string_view(digits + bytes[i] % 16, 1);
  }
  print_field(key, text.c_str());
}

bool describe_device(int ordinal) {
  int device = 0;
  int major = 0;
  int minor = 0;
  print_number("ordinal", ordinal);
  if (!require("cuDeviceGet", &device, ordinal) ||
      !require("cuDeviceGetAttribute", &major, capability_major, device) ||
      !require("cuDeviceGetAttribute", &minor, capability_minor, device)) {
    return false;
  }
  print_number("device", major * 10 + minor);
  std::array<char, 256> name{};
  if (call("cuDeviceGetName", name.data(), static_cast<int>(name.size()) - 1, device) == 0) {
    print_field("name", name.data());
  }
  print_uuid("uuid", "cuDeviceGetUuid", device);
  print_uuid("instance", "cuDeviceGetUuid_v2", device);
  int mode = 0;
  if (call("cuDeviceGetAttribute", &mode, compute_mode, device) == 0) print_number("mode", mode);
  return true;
}

void query_driver(const char* library) {
  print_field("calling", "dlopen");
  driver = dlopen(library, RTLD_NOW);
  if (driver == nullptr) return print_field("unloadable", dlerror());
  int version = 0;
  if (call("cuDriverGetVersion", &version) == 0) print_number("version", version);
  int count = 0;
  if (!require("cuInit", 0U) || !require("cuDeviceGetCount", &count)) return;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    if (!describe_device(ordinal)) return;
  }
  print_field("done", "");
}

}  // namespace

// ld.so has set libc up by now. The driver's exit handlers could hang, and are not run.
extern "C" [[noreturn]] [[gnu::used]] void probe_main(char** words) {
  if (address_of(words[0]) > 1) query_driver(words[2]);
  system_call(SYS_exit_group, 0);
  __builtin_unreachable();
}

}  // namespace kpack::loader

asm(".section .interp, \"a\"; .string \"" KPACK_LOADER "\"");
KPACK_START(probe_main);
