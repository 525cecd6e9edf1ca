#include "loader/plan.hpp"

#include <elf.h>

#include "loader/system_calls.hpp"

namespace kpack::loader {
namespace {

// The plan follows the interpreter's path, and runs to the end of the file.
std::string_view read_records(long program) {
  Elf64_Ehdr header{};
  if (!read_at(program, &header, sizeof header, 0)) return {};
  for (unsigned i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment{};
    if (!read_at(program, &segment, sizeof segment, header.e_phoff + i * sizeof segment)) return {};
    if (segment.p_type != PT_INTERP) continue;
    const std::size_t start = segment.p_offset + segment.p_filesz;
    const std::size_t size = static_cast<std::size_t>(file_size(program)) - start;
    char* bytes = allocate(size + 2);  // Two extra NULs terminate even a truncated record.
    if (bytes == nullptr || !read_at(program, bytes, size, start)) return {};
    return {bytes, size};
  }
  return {};
}

}  // namespace

Plan Plan::read() {
  Plan plan;
  const long program = open_file("/proc/self/exe");
  if (program < 0) return plan;
  plan.records_ = read_records(program);
  close_file(program);
  return plan;
}

bool Plan::pop(Record& record) {
  if (records_.empty()) return false;
  record.tag = static_cast<Tag>(records_[0]);
  record.key = records_.data() + 1;
  record.value = record.key.data() + record.key.size() + 1;
  const std::size_t length = record.key.size() + std::string_view(record.value).size() + 3;
  records_.remove_prefix(length < records_.size() ? length : records_.size());
  return true;
}

const char* Plan::find(Tag tag) const {
  Record record;
  for (Plan rest = *this; rest.pop(record);) {
    if (record.tag == tag) return record.value;
  }
  return nullptr;
}

}  // namespace kpack::loader
