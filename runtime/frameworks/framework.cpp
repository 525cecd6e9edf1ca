#include "frameworks/framework.hpp"

#include "base/error.hpp"
#include "base/format.hpp"

namespace kpack {

const std::vector<const Framework*>& all_frameworks() {
  static const std::vector frameworks{&gtest_framework(), &plain_framework()};
  return frameworks;
}

const Framework& framework_named(std::string_view name) {
  for (const Framework* framework : all_frameworks()) {
    if (framework->name == name) return *framework;
  }
  throw Error(sformat("the bundle has a suite of the unknown framework {}", name),
              "use the kpack that made it");
}

}  // namespace kpack
