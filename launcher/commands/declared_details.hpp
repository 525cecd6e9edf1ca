// Gives results the properties and the attached files that a build system's tests report, in their
// output or in their declarations.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bundle/manifest.hpp"
#include "commands/kept_files.hpp"
#include "frameworks/framework.hpp"
#include "run/ctest_measurements.hpp"

namespace kpack {

// The details of one process.
class DeclaredDetails {
 public:
  // A case that the process ran.
  struct Target {
    std::string id;
    std::string name;
    Details* details;
    bool has_failed;
    std::function<KeptFolder::Shelf&()> shelf;
  };

  // The process starts at the time `began`, in `folder`.
  DeclaredDetails(const Suite& suite, const Unpacked& unpacked, std::string folder,
                  std::int64_t began);

  // Passes `output` on to `session`, which knows the case that prints each tag.
  void read(std::string_view output, Session& session);
  [[nodiscard]] bool empty() const;
  // `targets` are in the order in which they ran, and there is at least one.
  void apply(const std::vector<Target>& targets, TreeCopier& copier,
             const KeptFolder::Pause& pause) const;

 private:
  struct Printed {
    Measurement measurement;
    Position position;
  };

  void add_printed(const std::vector<Target>& targets, TreeCopier& copier,
                   const KeptFolder::Pause& pause) const;
  [[nodiscard]] std::optional<std::string> locate(const std::string& path) const;
  void attach(const std::string& path, const Target& target, TreeCopier& copier,
              const KeptFolder::Pause& pause) const;

  const Suite& suite_;
  const Unpacked& unpacked_;
  std::string folder_;
  std::int64_t began_;
  MeasurementReader reader_;
  std::vector<Printed> printed_;
  std::size_t bytes_ = 0;
};

}  // namespace kpack
