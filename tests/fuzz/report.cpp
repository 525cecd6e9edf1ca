// The JSON reports that `kpack merge` reads, and what a host sends to `kpack run`.
#include "base/files.hpp"
#include "base/path.hpp"
#include "lab/fleet/remote.hpp"
#include "lab/merge/merge.hpp"
#include "support.hpp"

namespace kpack::fuzz {

void try_input(std::string_view input) {
  const std::string path = put("report", input);
  MergeOptions options{"/dev/null", "/dev/null", "/dev/null", "/dev/null"};
  Merger(options).merge({path});
  options.baseline = path;
  options.fail_slower = "10%";
  may_refuse([&] { Merger(options).merge({path}); });

  Remote remote;
  remote.assign_folder("host", at("hosts/host"), {});
  remote.read("kpack-here x86_64 has 1");
  remote.read("kpack-ready");
  for (const auto& line : split(input, "\n")) {
    const std::string sent =
        line.empty() ? "" : wire::encode(static_cast<wire::Kind>(line[0]), line.substr(1));
    remote.read(line.starts_with("kpack") ? line : trim(sent));
  }
  remote.end("it ended");
  require(list_folder(at("hosts")) == Strings{"host"}, "a file landed outside");
}

}  // namespace kpack::fuzz
