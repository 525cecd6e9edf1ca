// The C functions that the compiler and std::string_view call implicitly. They are hidden symbols,
// so they do not replace libc's for the program, and a sanitizer that is not initialised yet cannot
// replace them.
#include <cstddef>

using Word [[gnu::may_alias, gnu::aligned(1)]] = unsigned long;

extern "C" {

// The redirector copies and compares each path that a test opens, so these go a word at a time.
void* memcpy(void* to, const void* from, std::size_t size) {
  auto* out = static_cast<char*>(to);
  const auto* in = static_cast<const char*>(from);
  for (; size >= sizeof(Word); size -= sizeof(Word), out += sizeof(Word), in += sizeof(Word))
    *reinterpret_cast<Word*>(out) = *reinterpret_cast<const Word*>(in);
  while (size-- > 0) *out++ = *in++;
  return to;
}

void* memmove(void* to, const void* from, std::size_t size) {
  if (to < from) return memcpy(to, from, size);
  while (size-- > 0) static_cast<char*>(to)[size] = static_cast<const char*>(from)[size];
  return to;
}

void* memset(void* to, int value, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) static_cast<char*>(to)[i] = static_cast<char>(value);
  return to;
}

int memcmp(const void* left, const void* right, std::size_t size) {
  std::size_t i = 0;
  while (i + sizeof(Word) <= size && static_cast<const Word*>(left)[i / sizeof(Word)] ==
                                         static_cast<const Word*>(right)[i / sizeof(Word)])
    i += sizeof(Word);
  for (; i < size; ++i) {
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

asm(".hidden memcpy, memmove, memset, memcmp, memchr, strlen");
