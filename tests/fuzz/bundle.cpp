// The trailer, the index and the manifest, and each command that looks inside a bundle.
// Chance never gets past a digest, so an input of MANIFEST==INDEX==PAYLOAD is sealed as a forger
// would seal it. Any other is taken as it is.
#include "bundle/bundle.hpp"

#include "base/files.hpp"
#include "base/path.hpp"
#include "bundle/unpack.hpp"
#include "cli/commands.hpp"
#include "report/contents.hpp"
#include "support.hpp"

namespace kpack::fuzz {
namespace {

constexpr std::string_view mark = "\n==\n";

std::string sealed(std::string_view manifest, std::string_view index, std::string_view payload) {
  static Compressor compressor(1);
  std::string buffer;
  std::string tables = skippable_frame(compressor.compress(index, buffer));
  Trailer trailer{0, payload.size(), payload.size() + tables.size(), digest_of("")};
  if (!contains(manifest, "omissions"))
    trailer.version = 1;  // So that the migration is fuzzed too.
  tables += skippable_frame(compressor.compress(manifest, buffer));
  trailer.tables_digest = digest_of(tables);
  return std::string(payload) + tables + encode_trailer(trailer);
}

void check_extraction(const Bundle& bundle) {
  remove_tree(at("around"));
  may_refuse([&] { extract(bundle, at("around/out")); });
  for (const auto& path : paths_matching(at("around"), "*")) {
    require(name_of(path) == "out", "a file landed outside");
  }
  for (const Entry& entry : bundle.index().entries) {
    require(normal_path("/out/" + entry.path) == "/out/" + entry.path, "a path is not plain");
    const auto status = link_status_of(at("around/out/" + entry.path));
    require(!status || (status->st_mode & (S_ISUID | S_ISGID)) == 0, "a setuid bit came back");
  }
}

}  // namespace

void try_input(std::string_view input) {
  const auto [manifest, rest] = cut(input, mark);
  const auto [index, payload] = cut(rest, mark);
  const Bundle bundle = Bundle::open(
      put("bundle", rest.empty() ? std::string(input) : sealed(manifest, index, payload)));
  may_refuse([&] { print_bundle(bundle); });
  may_refuse([&] { print_bundle_as_json(bundle); });
  may_refuse([&] { why_command(bundle, "*"); });
  may_refuse([&] { verify(bundle); });
  check_extraction(bundle);
}

}  // namespace kpack::fuzz
