#pragma once

#include <string>

#include "pipeline/plan.hpp"
#include "support.hpp"

namespace kpack {

// Makes real files and programs in a folder, and runs the packer's stages on them.
class Packing : public InFolder {
 protected:
  // Each makes the folders above its file, and returns the file's path.
  std::string file(const std::string& name, const std::string& text = "data\n");
  std::string script(const std::string& name, const std::string& commands = "true");
  // `flags` go to the C compiler. In them and in `source`, "@" stands for the test's folder.
  std::string compile(const std::string& name, const std::string& source,
                      const std::string& flags = {});
  std::string program(const std::string& name, const std::string& flags = {});
  std::string library(const std::string& name, const std::string& flags = {});

  // Runs make_plan() with `options`, and keeps its warnings.
  Plan plan();

  Options options;
  std::string warnings;
};

// The entry at that path, or null.
const Entry* entry_at(const Plan& plan, const std::string& path);

}  // namespace kpack
