// Tests see the build machine's paths ("old"), while the files lie in the run's tree ("new"). These
// functions translate between the two, and notice when a path leads to something that was left out.
//
// None of them calls libc, and an absolute path takes little stack, because the child of a
// GoogleTest death test has only two pages.
#pragma once

#include <fcntl.h>
#include <sys/un.h>

#include <cstddef>
#include <cstdint>

namespace kpack::loader {

// What a call does with a path. That decides whether a placeholder will do for the real file.
enum class Use : std::uint8_t {
  name,       // The path is only translated.
  link_text,  // The path becomes a link's target: see translate_link().
  look,       // Only the file's status is read.
  read,
  start,
  overwrite,  // The file's content is discarded.
  replace,    // The name is created, removed or given to another file.
  open,       // One of the above, by the flags in the next argument.
  stream,     // The same, by the mode of fopen.
};

// The translation of one path. Use it through KPACK_TRANSLATED.
class Translation {
 public:
  explicit Translation(const char* path);

  // The size of the buffer that result() needs.
  [[nodiscard]] std::size_t room() const { return room_; }
  // Returns the path to give to the kernel, when a relative path starts at the descriptor `folder`.
  // After a miss, which this reports, nothing can be at the returned path.
  const char* result(long folder, Use use, char* buffer) const;

 private:
  const char* path_;
  std::size_t size_ = 0;
  std::size_t room_ = 0;
  bool is_plain_ = true;  // The path has no "." or "..", and no doubled slash.
  bool may_move_ = false;
  bool may_be_left_out_ = false;
};

// Returns what a new symbolic link at `link` must hold, to lead where `text` would have led in
// place. `buffer` has room_for_link() bytes.
const char* translate_link(const char* text, long folder, const char* link, char* buffer);
std::size_t room_for_link();

// Writes the old form of the new `path` to `buffer`, which may be `path` itself. Returns the size
// of the old form with its NUL, even if that is more than `size` and so nothing was written.
// Returns 0 for a path outside the run's tree.
std::size_t to_old_path(const char* path, char* buffer, std::size_t size);

// Replaces each old path within `text`, for a program that cannot do so itself. Returns the size of
// the result with its NUL, or 0 if there is nothing to replace. `buffer` may be null.
std::size_t translate_text(const char* text, char* buffer);

// Translates the `address` of a Unix socket into `result`. Returns false if there is nothing to
// translate, as for any other kind of socket.
bool translate_address(long folder, const sockaddr_un* address, std::size_t size,
                       sockaddr_un& result);

}  // namespace kpack::loader

// The translation of `path`. This is a macro so that alloca puts it on the caller's stack.
#define KPACK_TRANSLATED(folder, path, use)                                                     \
  ({                                                                                            \
    const Translation translation_of_path(path);                                                \
    translation_of_path.result(                                                                 \
        (folder), (use), static_cast<char*>(__builtin_alloca(translation_of_path.room() + 1))); \
  })
