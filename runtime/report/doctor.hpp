// What --doctor has to say.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpu/devices.hpp"
#include "host/host.hpp"
#include "host/host_check.hpp"
#include "host/requirements.hpp"

namespace kpack {

struct Diagnosis {
  struct OfSuite {
    std::string id;
    HostCheck checkup;
  };

  const Host& host;
  const Gpus& gpus;
  Strings platforms;  // Those that some suite needs.
  Strings libc;       // Which one programs get.
  std::string cache;
  std::vector<LibrarySource> libraries;
  std::vector<OfSuite> suites;
  std::vector<Diagnostic> obstacles;  // To any run.
  std::vector<Diagnostic> doubts;
  bool allow_no_gpu = false;

  [[nodiscard]] bool can_run() const;
};

void print_diagnosis(const Diagnosis& diagnosis);
void print_diagnosis_as_json(const Diagnosis& diagnosis);

}  // namespace kpack
