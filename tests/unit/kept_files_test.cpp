#include <gtest/gtest.h>

#include "base/files.hpp"
#include "base/path.hpp"
#include "base/sparse.hpp"
#include "base/wire.hpp"
#include "cache/written_files.hpp"
#include "run/ctest_measurements.hpp"
#include "run/timeline.hpp"

namespace kpack {
namespace {

Strings measurements_in(std::string_view output, std::size_t piece) {
  Strings found;
  MeasurementReader reader;
  for (std::size_t at = 0; at < output.size(); at += piece) {
    reader.read(output.substr(at, piece), [&](std::size_t end, const Measurement& each) {
      EXPECT_EQ(output.at(at + end - 1), '>');
      found.push_back(each.property.name + (each.is_file ? "@" : "=") + each.property.value);
    });
  }
  if (reader.has_dropped()) found.emplace_back("dropped");
  return found;
}

TEST(Measurements, AreFoundHoweverTheOutputIsCut) {
  const std::string output =
      "a < b <CTestMeasurement name='never closed'> </CTestLabel>\n"
      "<CTestMeasurement type=\"text/string\" name=\"a&amp;b\">x &lt; y\nz</CTestMeasurement>"
      "<CTestLabel></CTestLabel><DartMeasurementFile\nname='f'> a b.png </DartMeasurementFile>"
      "<DartMeasurement name='bare'>1 < 2</DartMeasurement></DartMeasurement>"
      "<DartMeasurement name='data'><![CDATA[<b>]]></DartMeasurement>"
      "<CTestDetails>a &amp; <b></CTestDetails>";
  const Strings expected{"a&b=x < y\nz", "Label=",   "f@a b.png",
                         "bare=1 < 2",   "data=<b>", "Details=a &amp; <b>"};
  for (std::size_t piece = 1; piece <= output.size(); ++piece)
    EXPECT_EQ(measurements_in(output, piece), expected) << piece;
}

TEST(Measurements, OneThatIsTooLongIsNotedAndHidesNoOther) {
  const std::string output = "<CTestLabel>" + std::string(2 * MeasurementReader::longest_tag, 'x') +
                             "</CTestLabel><CTestLabel>short</CTestLabel>";
  EXPECT_EQ(measurements_in(output, 4096), (Strings{"Label=short", "dropped"}));
}

TEST(Timeline, ATimeOnAnEdgeBelongsToBothProcesses) {
  Timeline timeline;
  const Lifetime* first = &timeline.add(1, {.began = 10, .ended = 20});
  const Lifetime* second = &timeline.add(1, {.began = 20, .ended = 30});
  const Lifetime* running = &timeline.add(2, {.began = 28});
  EXPECT_TRUE(timeline.alive_at(9).empty());
  EXPECT_EQ(timeline.alive_at(19), std::vector{first});
  EXPECT_EQ(timeline.alive_at(20), (std::vector{first, second}));
  EXPECT_EQ(timeline.alive_at(29), (std::vector{second, running}));
  EXPECT_EQ(timeline.alive_at(31), std::vector{running});
}

TEST(Timeline, ACaseOwnsOnlyTheTimeBetweenItsSightings) {
  const Lifetime lifetime{.sightings = {{"a", 1, 10, 20}, {"once", 2, 31, 30}, {"b", 5, 40, 50}}};
  for (const std::int64_t time : {5, 10, 20, 25, 30, 31, 40, 50, 55})
    EXPECT_EQ(lifetime.case_at(time), "") << time;
  EXPECT_EQ(lifetime.case_at(15), "a");
  EXPECT_EQ(lifetime.case_at(45), "b");
}

// Where the clock advances in steps, unpacking and a test's first write may have one time.
TEST(WrittenFiles, TheIndexDecidesAboutAFileAsOldAsTheTree) {
  const ScratchFolder run;
  make_folder(join_path(run.path(), "root"));
  const Fd file = Fd::open(join_path(run.path(), "root/a"), O_WRONLY | O_CREAT);
  file.set_modified(0);
  const auto count_written = [&](const Index& index) {
    return WrittenFiles(run.path(), {"root"}, {}, index, changed_at(file.status())).look().size();
  };
  Index index;
  EXPECT_EQ(count_written(index), 1);
  Entry& entry = index.entries.emplace_back();
  entry.path = "root/a";
  entry.modified = 0;
  EXPECT_EQ(count_written(index), 0);
  entry.size = 1;
  EXPECT_EQ(count_written(index), 1);
}

TEST(WrittenFiles, ARemovalIsAChangeAndAReadIsNot) {
  const ScratchFolder run;
  const std::string path = join_path(run.path(), "root/a");
  make_folder(parent_of(path));
  Fd::open(path, O_WRONLY | O_CREAT).set_modified(0);
  Index index;
  Entry& entry = index.entries.emplace_back();
  entry.path = "root/a";
  entry.modified = 0;
  const std::int64_t ready_at = FileClock(run.path()).now();
  WrittenFiles written(run.path(), {"root"}, {}, index, ready_at);

  read_file(path);
  EXPECT_TRUE(written.look().empty());
  EXPECT_LT(written.last_change(), ready_at);
  remove_tree(path);
  EXPECT_TRUE(written.look().empty());
  EXPECT_GE(written.last_change(), ready_at);
}

TEST(Wire, AFileWithHolesArrivesWholeAtAnOldAndANewKpack) {
  const ScratchFolder folder;
  const Fd file = Fd::open(join_path(folder.path(), "core"), O_WRONLY | O_CREAT);
  file.write_at(500'000, std::string(400'000, '\0') + "data");
  extend_file(file, 1'500'000);
  for (const bool knows_holes : {false, true}) {
    std::string received;
    std::size_t sent = 0;
    wire::Lines lines;
    wire::send_file(file.name(), "core", knows_holes, [&](std::string_view bytes) {
      sent += bytes.size();
      lines.read(bytes, [&](std::string_view line) {
        const wire::Message message = wire::decode(line).value_or(wire::Message{});
        if (message.kind == wire::Kind::data) received += message.bytes;
        if (message.kind == wire::Kind::hole && knows_holes)
          received.append(std::stoul(message.bytes), '\0');
      });
    });
    EXPECT_TRUE(received == read_file(file.name())) << knows_holes;
    EXPECT_EQ(sent < 400'000, knows_holes);
  }
}

}  // namespace
}  // namespace kpack
