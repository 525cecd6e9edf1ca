#include "packing.hpp"

#include <sys/stat.h>

#include "base/files.hpp"
#include "process/spawn.hpp"

namespace kpack {

std::string Packing::file(const std::string& name, const std::string& text) {
  make_folders(parent_of(at(name)));
  return put(name, text);
}

std::string Packing::script(const std::string& name, const std::string& commands) {
  std::string path = file(name, "#!/bin/sh\n" + commands + "\n");
  chmod(path.c_str(), 0755);
  return path;
}

std::string Packing::compile(const std::string& name, const std::string& source,
                             const std::string& flags) {
  const std::string folder = parent_of(at("any"));
  const Environment environment = Environment::inherited();
  make_folders(parent_of(at(name)));
  Strings command{find_program("gcc", environment).value(),
                  "-w",
                  put("source.c", replace_all(source, "@", folder)),
                  "-Wl,--no-as-needed",
                  "-o",
                  at(name)};
  for (const auto& flag : words(flags)) command.push_back(replace_all(flag, "@", folder));
  const Captured result = run_captured({command, environment, folder}, 0);
  EXPECT_TRUE(result.ending.exited_with(0)) << result.output;
  return at(name);
}

std::string Packing::program(const std::string& name, const std::string& flags) {
  return compile(name, "int main(void) { return 0; }", flags);
}

std::string Packing::library(const std::string& name, const std::string& flags) {
  return compile(name, "int answer;", "-shared -fPIC -Wl,-soname," + name_of(name) + " " + flags);
}

Plan Packing::plan() {
  const OwnFiles own{.programs = {{&own_cpu, {}}}};
  options.build_id = "1";
  warnings.clear();
  return make_plan(options, own,
                   {.warn = [&](const std::string& line) { warnings += line + "\n"; }})
      .plan;
}

const Entry* entry_at(const Plan& plan, const std::string& path) {
  for (const Item& item : plan.items) {
    if (item.entry.path == path) return &item.entry;
  }
  return nullptr;
}

}  // namespace kpack
