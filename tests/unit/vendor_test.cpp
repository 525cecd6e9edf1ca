// What must hold for the rows of every vendor in gpu/vendor_list.hpp.
#include "gpu/vendor.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/files.hpp"
#include "gpu/architecture.hpp"
#include "model/vendor_packing.hpp"
#include "sources/loose/project_writer.hpp"

namespace kpack {
namespace {

class EveryVendor : public testing::TestWithParam<std::size_t> {
 protected:
  const Vendor& vendor = vendors().at(GetParam());
  const VendorPacking& packing = vendor_packings().at(GetParam());
  const ArchitectureRules& rules = vendor.architectures;
};

INSTANTIATE_TEST_SUITE_P(Listed, EveryVendor, testing::Range(std::size_t{0}, vendors().size()),
                         [](const auto& row) { return vendors().at(row.param).platform; });

TEST_P(EveryVendor, HasBothRowsAndEveryRequiredField) {
  EXPECT_EQ(vendor_packings().size(), vendors().size());
  EXPECT_EQ(packing.platform, vendor.platform);
  EXPECT_EQ(find_vendor(vendor.platform), &vendor);
  for (const auto& text : {vendor.title, vendor.toolkit.title, vendor.driver.required_file,
                           vendor.fields.toolkit, packing.wheel_suffix, packing.install_glob,
                           packing.backend.source_suffix, packing.backend.code_suffix}) {
    EXPECT_NE(text, "");
  }
  for (const Strings& list : {rules.prefixes, rules.known, vendor.toolkit.variables,
                              vendor.toolkit.library_folders, vendor.driver.visibility_variables}) {
    EXPECT_FALSE(list.empty());
  }
  EXPECT_TRUE(packing.readers.read_device_elf && packing.readers.read_sections &&
              packing.readers.read_container);
  EXPECT_EQ(vendor.driver.oldest_for == nullptr, vendor.fields.oldest_driver.empty());
  EXPECT_EQ(rules.kind_letter == nullptr, rules.legend.empty());
}

TEST_P(EveryVendor, SharesNoNameWithAnother) {
  for (const VendorPacking& other : vendor_packings()) {
    if (&other == &packing) continue;
    EXPECT_NE(other.backend.name, packing.backend.name);
    EXPECT_NE(other.wheel_suffix, packing.wheel_suffix);
    EXPECT_NE(other.readers.elf_machine, packing.readers.elf_machine);
    EXPECT_NE(find_vendor(other.platform)->fields.toolkit, vendor.fields.toolkit);
  }
}

TEST_P(EveryVendor, KnowsItsArchitecturesInOrder) {
  EXPECT_TRUE(std::ranges::is_sorted(rules.known, comes_before));
  for (const auto& name : rules.known) {
    SCOPED_TRACE(name);
    EXPECT_TRUE(name.starts_with(rules.prefixes.front()));
    EXPECT_EQ(platform_of(name), vendor.platform);
    EXPECT_EQ(parse_architecture(name), name);
    EXPECT_EQ(plain_name(name), name);
    EXPECT_TRUE(runs_on(name, name));
    EXPECT_TRUE(comes_before(name, "spirv"));
    EXPECT_TRUE(contains(name, rules.spellings(name).at(0)));
  }
  EXPECT_EQ(rules.named_in("kernels.dat"), Strings{});
}

TEST_P(EveryVendor, ExplainsCodeThatDoesNotFitAndIgnoresOtherVendorsCode) {
  const DeviceCode code{.parts = {Strings{rules.known.back()}}};
  const auto misfit = find_misfit(code, {rules.known.front()});
  ASSERT_TRUE(misfit);
  EXPECT_TRUE(contains(misfit->diagnostic.problem, rules.known.back()));
  EXPECT_NE(misfit->diagnostic.remedy, "");
  for (const Vendor& other : vendors())
    EXPECT_FALSE(find_misfit(code, {other.architectures.known.back()})) << other.platform;
}

TEST_P(EveryVendor, HasLibrariesThatAreItsOwnAndNotTheDrivers) {
  ASSERT_FALSE(vendor.toolkit.libraries.empty());
  for (const ToolkitLibrary& library : vendor.toolkit.libraries) {
    EXPECT_EQ(library.platform, vendor.platform);
    for (const auto& pattern : words(library.patterns)) {
      const std::string name = replace_all(pattern, "*", "x") + ".so.1";
      EXPECT_EQ(toolkit_library(name), &library) << name;
      EXPECT_FALSE(is_driver_library(name)) << name;
      EXPECT_EQ(is_closed_source_library(name), packing.is_closed_source) << name;
    }
  }
}

TEST_P(EveryVendor, HasRulesOnlyForItsOwnLibraries) {
  Strings owners;
  for (const CompanionRule& rule : packing.companions) {
    for (const auto& owner : words(rule.owners)) owners.push_back(owner);
  }
  for (const SideFileRule& rule : packing.side_files) owners.emplace_back(rule.owner);
  for (const auto& owner : owners) {
    const ToolkitLibrary* library = toolkit_library(owner);
    ASSERT_NE(library, nullptr) << owner;
    EXPECT_EQ(library->platform, vendor.platform) << owner;
  }
}

TEST_P(EveryVendor, SaysWhyAHostWithoutItsDriverHasNoDevice) {
  const ScratchFolder root;
  const Environment environment;
  const auto find_nothing = [](const std::string& /*name*/) {
    return std::optional<std::string>();
  };
  Gpus gpus;
  vendor.driver.find_devices({environment, root.path(), find_nothing}, gpus);
  ASSERT_EQ(gpus.platforms.size(), 1U);
  const Platform& found = gpus.platforms.front();
  EXPECT_EQ(found.name, vendor.platform);
  EXPECT_TRUE(gpus.devices.empty());
  EXPECT_FALSE(found.is_installed);
  EXPECT_TRUE(contains(vendor.driver.visibility_variables, found.variable));
  ASSERT_TRUE(found.failure);
  EXPECT_TRUE(contains(found.failure->problem, vendor.driver.required_file));
}

TEST_P(EveryVendor, BuildsItsOwnKindOfSource) {
  const Backend& backend = packing.backend;
  const std::string source = "/src/add" + backend.source_suffix;
  EXPECT_EQ(backend_for({"/src/main.cpp", source}), backend.name);
  EXPECT_TRUE(contains(backend_names(), backend.name));
  EXPECT_TRUE(has_device_code_name("add" + backend.code_suffix));
  const CmakeTarget target{"kernel_add", backend.name, {rules.known.back()}};
  EXPECT_TRUE(contains(backend.add_source(target, source, "", "add.o"), source));
  EXPECT_EQ(backend.add_source(target, "/src/main.cpp", "int main() {}", "main.o"), "");
  EXPECT_TRUE(contains(backend.build_code_file(target, source, "out"), rules.known.back()));
}

}  // namespace
}  // namespace kpack
