#include "support.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/path.hpp"
#include "model/file_set.hpp"

namespace kpack {

InFolder::InFolder() : folder_(join_path(real_path(testing::TempDir()), "unit-" + unique_name())) {
  make_folder(folder_, S_IRWXU);
}

InFolder::~InFolder() {
  remove_tree(folder_);
}

std::string InFolder::at(std::string_view name) const {
  return join_path(folder_, name);
}

std::string InFolder::put(std::string_view name, std::string_view bytes) const {
  make_folders(parent_of(at(name)));
  remove_tree(at(name));
  Fd::open(at(name), O_WRONLY | O_CREAT).write(bytes);
  return at(name);
}

std::string InFolder::pack(std::string_view name,
                           const std::map<std::string, std::string>& files) const {
  FileSet contents;
  for (const auto& [path, bytes] : files)
    contents.add_bytes(BundlePath(path), bytes, EntryKind::data);
  Plan plan;
  for (const auto& named : contents.items()) plan.items.push_back(named.second);
  write_bundle(Fd::open(put(name, ""), O_WRONLY), "launcher", plan);
  return at(name);
}

std::string random_bytes(std::mt19937& random, std::size_t size) {
  std::string bytes(size, '\0');
  for (std::size_t i = 0; i < size; i += 1 + random() % 16) bytes[i] = static_cast<char>(random());
  return bytes;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace kpack
