#include "files/secrets.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"

namespace kpack {
namespace {

constexpr std::uint64_t largest_key_file = std::uint64_t{64} * 1024;
// Any longer text, such as a source file, may well have a word like "token".
constexpr std::uint64_t largest_settings_file = std::uint64_t{8} * 1024;

const Strings examples{"*.example", "*.sample", "*.template", "*.in"};

bool has_secret_name(const std::string& path) {
  static const Strings secret{"*/.env",
                              "*/credentials",
                              "*/credentials.json",
                              "*/secrets.y*ml",
                              "*/secrets.json",
                              "*/secrets.sh",
                              "*/kaggle.json",
                              "*/client_secret*.json",
                              "*/secrets.toml",
                              "*/token.txt",
                              "*.tfstate",
                              "*.tfstate.backup",
                              "*/id_rsa",
                              "*/id_ecdsa",
                              "*/id_ed25519",
                              "*/.ssh/*",
                              "*/.env.*",
                              "*/.envrc",
                              "*/.netrc",
                              "*/.pypirc",
                              "*/.npmrc",
                              "*/.pgpass",
                              "*/.git-credentials",
                              "*/.aws/credentials",
                              "*/.kube/config",
                              "*/.docker/config.json",
                              "*.p12",
                              "*.pfx",
                              "*.keytab"};
  return matches_any(secret, path) && !matches_any(examples, path);
}

// Reading every small file a second time would slow a pack of many.
bool holds_private_key(const std::string& path, std::uint64_t size) {
  static const Strings names{"id_*",  "*.pem",   "*key*",     "*.ppk", "*.json",
                             "*_rsa", "*_ecdsa", "*_ed25519", "*.asc"};
  if (size > largest_key_file || !matches_any(names, lower_case(name_of(path)))) return false;
  const std::string text = try_read_file(path).value_or("");
  return (contains(text, "-----BEGIN ") && contains(text, " PRIVATE KEY")) ||
         text.starts_with("PuTTY-User-Key-File-");
}

bool looks_secret(const std::string& path, std::uint64_t size) {
  return size > 0 && (has_secret_name(path) || holds_private_key(path, size));
}

}  // namespace

bool is_credential(const std::string& path, bool is_hidden) {
  const FileStatus status = status_of(path).value_or(FileStatus{});
  const auto size = static_cast<std::uint64_t>(status.st_size);
  if (looks_secret(path, size)) return true;
  if (size == 0 || matches_any(examples, path) || (!is_hidden && !path.ends_with(".env")))
    return false;
  if (is_hidden && (status.st_mode & (S_IRGRP | S_IROTH)) == 0) return true;
  const std::string text = path.substr(path.rfind(is_hidden ? "/." : "/") + 1) +
                           (size <= largest_settings_file ? read_file(path) : "");
  return std::ranges::any_of(
      words("token secret passw credential api_key apikey _history"),
      [lower = lower_case(text)](const auto& word) { return contains(lower, word); });
}

void warn_of_secrets(const FileSet& files, const Diagnostics& diagnostics) {
  Strings found;
  for (const auto& [path, item] : files.items()) {
    const bool is_the_users = item.entry.kind == EntryKind::data && !item.source.path.empty() &&
                              item.entry.reason != Reason::python &&
                              item.entry.reason != Reason::tool;
    if (is_the_users &&
        (looks_secret(item.source.path, item.entry.size) ||
         (item.entry.size > 0 && (has_secret_name(path) || path.ends_with(".env")))))
      found.push_back(shown_path(item.source.path));
  }
  if (found.empty()) return;
  diagnostics.warn(sformat(
      "whoever gets the bundle can read what may be a secret: {}; leave it out with --exclude, "
      "unless the tests need it",
      some_of(found, 12)));
}

}  // namespace kpack
