// Where the build machine's folders lie in this run, for the redirector.
#pragma once

#include <cstddef>
#include <string_view>

namespace kpack::loader {

// Each gives the room, with the NUL, that its result would take, or 0 if there is nothing to
// replace. With room that is not null, it writes the result there too. None calls into libc, or
// needs much stack: a death test's child has two pages.
std::size_t map_path(const char* path, char* room);
std::size_t map_path_back(const char* path, char* room);
// Every path in a command or a variable.
std::size_t map_text(const char* text, char* room);

}  // namespace kpack::loader

// A copy of the text on the caller's stack, with what the function replaces, or the text itself.
#define KPACK_MAPPED(function, text)                                                    \
  ({                                                                                    \
    const char* mapped_given = (text);                                                  \
    const std::size_t mapped_size = function(mapped_given, nullptr);                    \
    char* mapped_room =                                                                 \
        mapped_size != 0 ? static_cast<char*>(__builtin_alloca(mapped_size)) : nullptr; \
    mapped_room != nullptr&& function(mapped_given, mapped_room) != 0 ? mapped_room     \
                                                                      : mapped_given;   \
  })
