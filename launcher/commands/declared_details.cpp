#include "commands/declared_details.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/files.hpp"
#include "base/format.hpp"

namespace kpack {
namespace {

constexpr std::size_t most_bytes = std::size_t{64} * 1024 * 1024;  // For one process.

}  // namespace

DeclaredDetails::DeclaredDetails(const Suite& suite, const Unpacked& unpacked, std::string folder,
                                 std::int64_t began)
    : suite_(suite), unpacked_(unpacked), folder_(std::move(folder)), began_(began) {}

void DeclaredDetails::read(std::string_view output, Session& session) {
  std::size_t passed_on = 0;
  if (MeasurementReader::applies_to(suite_.declared_by)) {
    reader_.read(output, [&](std::size_t end, Measurement found) {
      session.read(output.substr(passed_on, end - passed_on));
      passed_on = end;
      bytes_ += sizeof(Printed) + found.property.name.size() + found.property.value.size();
      if (bytes_ <= most_bytes) printed_.push_back({std::move(found), session.position()});
    });
  }
  session.read(output.substr(passed_on));
}

bool DeclaredDetails::empty() const {
  return bytes_ == 0 && !reader_.has_dropped() && suite_.setup.reporting == Reporting{};
}

void DeclaredDetails::add_printed(const std::vector<Target>& targets, TreeCopier& copier,
                                  const KeptFolder::Pause& pause) const {
  std::map<std::string_view, const Target*> by_name;
  for (const Target& target : targets) by_name.emplace(target.name, &target);
  // What a set-up prints between cases goes to the case that follows.
  const auto target_of = [&](const Position& position) {
    const auto named = by_name.find(position.current_case);
    if (named != by_name.end()) return named->second;
    return &targets[std::min(position.cases_begun, targets.size() - 1)];
  };

  std::map<std::string, const Target*> last_to_attach;
  for (const auto& [measurement, position] : printed_) {
    if (measurement.is_file) last_to_attach[measurement.property.value] = target_of(position);
  }
  for (const auto& [measurement, position] : printed_) {
    const Target& target = *target_of(position);
    const auto& [name, value] = measurement.property;
    target.details->properties.push_back({name, measurement.is_file ? name_of(value) : value});
    if (!measurement.is_file) continue;
    const auto status = status_of(locate(value).value_or(""));
    if (last_to_attach[value] != &target && status && changed_at(*status) >= began_) {
      copier.folder().note_loss(sformat("{} of {}", value, target.id),
                                "since a later test in the same process used that path; leave out "
                                "--batch");
    } else {
      attach(value, target, copier, pause);
    }
  }
}

void DeclaredDetails::apply(const std::vector<Target>& targets, TreeCopier& copier,
                            const KeptFolder::Pause& pause) const {
  add_printed(targets, copier, pause);
  const Reporting& declared = suite_.setup.reporting;
  for (const Target& target : targets) {
    for (const auto& text : declared.measurements) {
      const std::size_t equals = text.find('=');
      target.details->properties.push_back({text.substr(0, equals), text.substr(equals + 1)});
    }
    for (const auto& path : declared.attached) attach(path, target, copier, pause);
    for (const auto& path : target.has_failed ? declared.attached_on_failure : Strings{})
      attach(path, target, copier, pause);
  }

  if (reader_.has_dropped() || bytes_ > most_bytes) {
    copier.folder().note_loss(
        "a measurement of " + suite_.id,
        sformat("since one may hold {}, and those of a process {}; attach a file instead",
                human_size(MeasurementReader::longest_tag), human_size(most_bytes)));
  }
}

// Returns a real path. A test that prints a relative path means its own folder, while ctest looks
// at the top of the build tree, so each folder from the one up to the other is tried.
std::optional<std::string> DeclaredDetails::locate(const std::string& path) const {
  if (path.empty()) return std::nullopt;
  if (path.starts_with('/')) return try_real_path(unpacked_.site.to_new.apply(path));
  for (std::string folder = folder_;; folder = parent_of(folder)) {
    if (auto real = try_real_path(join_path(folder, path))) return real;
    if (!is_within(parent_of(parent_of(folder)), unpacked_.workspace->run_folder()))
      return std::nullopt;
  }
}

void DeclaredDetails::attach(const std::string& path, const Target& target, TreeCopier& copier,
                             const KeptFolder::Pause& pause) const {
  const std::string real = locate(path).value_or("");
  const auto status = status_of(real);
  const std::string name = sformat("{} of {}", path, target.id);
  if (!status) return copier.folder().note_loss(name, "since there is no such file to attach");
  if (is_placeholder(*status))
    return copier.folder().note_loss(name, "since it was left out; pack it with --data");
  const auto copy = copier.attach(real, *status, target.shelf(), pause);
  if (copy && !contains(target.details->files, *copy)) target.details->files.push_back(*copy);
}

}  // namespace kpack
