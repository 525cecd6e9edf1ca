#pragma once

#include <cstddef>

namespace kpack::loader {

struct MappedLoader {
  char* base = nullptr;  // Null on failure.
  const char* entry = nullptr;
};

// Maps the ld.so at `path` into memory, as the kernel maps a program's interpreter.
MappedLoader map_loader(const char* path, std::size_t page_size);

}  // namespace kpack::loader
