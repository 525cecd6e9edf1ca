#include "cache/places.hpp"

#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"

namespace kpack {
namespace {

void check_private(const std::string& path, bool may_be_link) {
  const auto status = may_be_link ? status_of(path) : link_status_of(path);
  if (!status || !S_ISDIR(status->st_mode)) throw Error("it is not a plain folder");
  if (status->st_uid != geteuid()) throw Error("it belongs to another user");
  // Where each user has a group of their own, the usual umask lets that group write.
  const mode_t others = status->st_gid == geteuid() ? S_IWOTH : S_IWOTH | S_IWGRP;
  if ((status->st_mode & others) != 0) throw Error("other users can write to it");
}

}  // namespace

std::vector<Place> cache_places(const Environment& environment) {
  std::vector<Place> places;
  const auto add = [&](Place place) {
    const auto same = [&](const Place& other) { return other.path == place.path; };
    if (std::none_of(places.begin(), places.end(), same)) places.push_back(std::move(place));
  };
  const auto add_below = [&](const char* variable, std::string_view name, bool shared) {
    const auto folder = environment.get(variable);
    if (folder && folder->starts_with('/')) add({join_path(*folder, name), shared});
  };

  if (const auto chosen = environment.get("KPACK_CACHE_DIR")) {
    add({.path = absolute_path(*chosen), .chosen_by_user = true});
  }
  add_below("XDG_CACHE_HOME", "kpack", false);
  add_below("HOME", ".cache/kpack", false);
  const std::string own_name = sformat("kpack-{}", geteuid());
  add_below("TMPDIR", own_name, true);
  for (const char* folder : {"/var/tmp", "/tmp", "/dev/shm"}) {
    add({join_path(folder, own_name), true});
  }
  return places;
}

Cache open_cache(const Place& place) {
  if (!place.in_shared_folder) make_folders(parent_of(place.path), S_IRWXU);
  make_folder(place.path, S_IRWXU);
  check_private(place.path, !place.in_shared_folder);

  struct statvfs volume {};
  if (statvfs(place.path.c_str(), &volume) == 0 && (volume.f_flag & ST_NOEXEC) != 0) {
    throw Error("it is mounted noexec");
  }
  Cache cache{join_path(real_path(place.path), "v1")};
  make_folder(cache.path, S_IRWXU);
  check_private(cache.path, false);
  for (const auto& folder : {cache.objects(), cache.trees(), cache.runs()}) {
    make_folder(folder, S_IRWXU);
  }
  return cache;
}

}  // namespace kpack
