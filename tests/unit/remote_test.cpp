#include "lab/fleet/remote.hpp"

#include "base/files.hpp"
#include "support.hpp"

namespace kpack {
namespace {

using Remotes = InFolder;

TEST_F(Remotes, FilesLandOnlyInTheirHostsFolder) {
  for (const std::string& name : Strings{"../b",
                                         "output/../../b",
                                         at("b"),
                                         "output//b",
                                         "console.log",
                                         "b",
                                         {"output/a\0b", 10}}) {
    Remote remote;
    remote.assign_folder("a", at("a"), {});
    const std::string sent = "kpack-here x86_64 has 1\nkpack-ready\n" +
                             wire::encode(wire::Kind::file, name) +
                             wire::encode(wire::Kind::data, "text");
    wire::Lines().read(sent, [&](std::string_view line) { remote.read(line); });
    remote.end("it ended");
    EXPECT_TRUE(contains(remote.describe(), "no place in its folder")) << name;
    EXPECT_EQ(list_folder(at("")), Strings{"a"});
    EXPECT_EQ(list_folder(at("a")), Strings{"report.json"});
  }
}

TEST_F(Remotes, AReportThatArrivedIsKeptWhenTheConnectionIsLost) {
  Remote remote;
  remote.assign_folder("a", at("a"), {});
  const std::string sent =
      "kpack-here x86_64 has 1\nkpack-ready\n" + wire::encode(wire::Kind::file, "report.json") +
      wire::encode(wire::Kind::data, R"({"exit_code": 0, "tests": [{"id": "its own"}]})") +
      wire::encode(wire::Kind::file, "output/large");
  wire::Lines().read(sent, [&](std::string_view line) { remote.read(line); });
  remote.end("it ended");
  const std::string report = read_file(remote.report_path());
  for (const char* part : {"its own", "the connection was lost", R"("exit_code": 3)"})
    EXPECT_TRUE(contains(report, part)) << report;
}

}  // namespace
}  // namespace kpack
