// Translates between the build machine's paths ("old") and the same places in the run's tree
// ("new").
#pragma once

#include <cstddef>

namespace kpack::loader {

// Each function returns the size of its result, including the NUL, or 0 if there is nothing to
// replace. If `buffer` is not null, it also writes the result there. None of them calls libc or
// needs much stack, because the child of a GoogleTest death test has only two pages.

// Translates an old path to the new one.
std::size_t map_path(const char* path, char* buffer);
// Translates a new path to the old one.
std::size_t map_path_back(const char* path, char* buffer);
// Translates every old path inside a command line or a variable.
std::size_t map_text(const char* text, char* buffer);

}  // namespace kpack::loader

// Applies one of the functions above to `text`. The value is the translation, or `text` itself if
// nothing changed. This is a macro so that alloca puts the translation on the caller's stack.
#define KPACK_MAPPED(function, text)                                                      \
  ({                                                                                      \
    const char* mapped_given = (text);                                                    \
    const std::size_t mapped_size = function(mapped_given, nullptr);                      \
    char* mapped_buffer =                                                                 \
        mapped_size != 0 ? static_cast<char*>(__builtin_alloca(mapped_size)) : nullptr;   \
    mapped_buffer != nullptr&& function(mapped_given, mapped_buffer) != 0 ? mapped_buffer \
                                                                          : mapped_given; \
  })
