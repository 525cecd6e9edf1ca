// Which files come. Every file under a root does, unless one of these rules leaves it out.
//
// A test that reaches for what was left out fails, so a wrong omission is a false alarm. That is
// why no rule looks at a file's time, and only `credential` goes by a name: a restored build tree
// has new times, and "bunny.obj" is a mesh. docs/packing.md has the rules as a table.
#pragma once

#include <optional>

#include "bundle/omission.hpp"
#include "model/sources.hpp"

namespace kpack {

// How surely a test refers to a file, from the weakest way up. references.hpp finds this out.
enum class Reference {
  none,
  possible,  // A test could find the file without knowing its name, as by listing its folder.
  likely,    // The start of the name, or the name in a data file, is known to a test.
  certain,   // A test's command, script or program spells out the name.
};

// All that the rules may know of a file or a folder. The walker reads these facts from the disk.
struct FileFacts {
  enum class Content {
    other,
    folder,
    special,  // A socket, a pipe or a device.
    object,   // An object file or a static archive, by its magic number.
    binary,   // A program or a shared library.
    bundle,
    driver,        // A library of the GPU driver.
    host_library,  // A library that --host-lib matches.
    credential,    // One that git does not track.
  };

  Root::Kind root = Root::Kind::tests;
  Content content = Content::other;
  std::optional<OmissionRule> tool_kind;  // See tool_folder_kind(). Also for a build's own files.
  bool is_excluded = false;
  bool is_ignored = false;  // By git, in a source tree, and outside the folders of --tests.
  bool is_hidden =
      false;  // A dot starts the name of a file at the root's top, or of a folder on the way.
  bool is_bytecode = false;  // The folder is Python's bytecode cache, which kpack makes anew.
  bool is_imported =
      true;               // False for the parts of a project's top that are not its Python package.
  bool is_named = false;  // A test's command names it, or something within it.
  bool in_named_folder = false;  // A test's command names a folder above it, other than a root.
  Reference reference = Reference::none;
};

// The rule that leaves the file out, or nothing if the file comes.
std::optional<OmissionRule> rule_for(const FileFacts& file);

}  // namespace kpack
