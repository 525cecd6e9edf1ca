// The C functions that the compiler and std::string_view call implicitly. They are hidden symbols,
// so they do not replace libc's for the program, and a sanitizer that is not initialised yet cannot
// replace them.
#include <cstddef>

extern "C" {

void* memcpy(void* to, const void* from, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) {
    static_cast<char*>(to)[i] = static_cast<const char*>(from)[i];
  }
  return to;
}

void* memset(void* to, int value, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) static_cast<char*>(to)[i] = static_cast<char>(value);
  return to;
}

int memcmp(const void* left, const void* right, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) {
    const int difference =
        static_cast<const unsigned char*>(left)[i] - static_cast<const unsigned char*>(right)[i];
    if (difference != 0) return difference;
  }
  return 0;
}

const void* memchr(const void* bytes, int value, std::size_t size) {
  const auto* at = static_cast<const char*>(bytes);
  for (const char* end = at + size; at < end; ++at) {
    if (*at == static_cast<char>(value)) return at;
  }
  return nullptr;
}

std::size_t strlen(const char* text) {
  std::size_t length = 0;
  while (text[length] != '\0') ++length;
  return length;
}

}  // extern "C"

asm(".hidden memcpy, memset, memcmp, memchr, strlen");
