#include "model/sysroot.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"

namespace kpack {
namespace {

constexpr int most_links = 40;  // As in Linux.

bool is_of_a_system(const std::string& path) {
  return std::ranges::any_of(words("/lib /lib64 /usr/lib /usr/lib64 /etc"),
                             [&](const std::string& folder) { return is_within(path, folder); });
}

void push_parts(const std::string& path, Strings& stack) {
  const Strings parts = split(path, "/");
  stack.insert(stack.end(), parts.rbegin(), parts.rend());
}

}  // namespace

Sysroot::Sysroot(const std::string& folder) {
  if (!is_folder(folder)) {
    throw Error(sformat("--sysroot {} is not a folder", folder),
                "name the top of the other root, which holds its lib and usr");
  }
  if (real_path(folder) != "/") folder_ = real_path(folder);
}

Sysroot Sysroot::usual_for(const Cpu& cpu) {
  const std::string cross = join_path("/usr", cpu.triplet);
  for (const auto& folder : {std::string("/"), cross, cross + "/sys-root"}) {
    if (is_folder(folder) && Sysroot(folder).has_loader_for(cpu)) return Sysroot(folder);
  }
  return {};
}

bool Sysroot::holds(const std::string& path) const {
  return !folder_.empty() && is_within(path, folder_);
}

bool Sysroot::has_loader_for(const Cpu& cpu) const {
  return is_file(locate(cpu.loader));
}

std::string Sysroot::locate(const std::string& named) const {
  if (folder_.empty() || holds(named)) return resolve(named);
  const std::string path = resolve(folder_ + named);
  return is_of_a_system(normal_path(named)) || status_of(path) ? path : named;
}

bool Sysroot::shuts_out(const std::string& path) const {
  const auto real = folder_.empty() ? std::nullopt : try_real_path(path);
  return real && !holds(*real) && is_of_a_system(*real);
}

std::string Sysroot::resolve(const std::string& path) const {
  if (!holds(path) || path == folder_) return path;
  const std::string real = follow(path);
  if (real.empty()) return join_path(folder_, "(too many links)");
  const std::string named = join_path(follow(parent_of(path)), name_of(path));
  return try_real_path(named) == real ? named : real;
}

Strings Sysroot::matching(const std::string& folder, const std::string& pattern) const {
  if (!holds(folder) || pattern.starts_with('/')) return paths_matching(folder, pattern);
  Strings paths{folder};
  for (const auto& part : split(pattern, "/")) {
    for (const auto& path : std::exchange(paths, {})) {
      if (matches_any({"", ".", ".."}, part)) paths.push_back(normal_path(join_path(path, part)));
      Strings names = try_list_folder(resolve(path));
      std::ranges::sort(names);
      for (const auto& name : names) {
        if (matches_glob(part, name)) paths.push_back(join_path(path, name));
      }
    }
  }
  return paths;
}

std::string Sysroot::inner(const std::string& path) const {
  return holds(path) ? path.substr(folder_.size()) : path;
}

// As realpath would after chroot, but the file need not be there. "" for a loop.
std::string Sysroot::follow(const std::string& path) const {
  std::string done = folder_;
  Strings rest;
  push_parts(inner(path), rest);
  for (int links = 0; !rest.empty();) {
    const std::string part = std::move(rest.back());
    rest.pop_back();
    if (part == ".." && done != folder_) done = parent_of(done);
    if (part.empty() || part == "." || part == "..") continue;
    const auto target = read_link(join_path(done, part));
    if (!target) {
      done = join_path(done, part);
      continue;
    }
    if (++links > most_links) return {};
    if (target->starts_with('/')) done = folder_;
    push_parts(inner(*target), rest);
  }
  return done;
}

}  // namespace kpack
