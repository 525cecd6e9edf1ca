#!/usr/bin/env bash
# scripts/lib/check-layers accepts a small tree that obeys its rules, and names each way of breaking them.
source "$(dirname "$0")/../../support/lib.sh"

# add FILE LINE...: appends to a file in ./tree.
add() {
  mkdir -p "tree/$(dirname "$1")"
  printf '%s\n' "${@:2}" >>"tree/$1"
}
includes() { add "$1" "#include \"$2\""; }

add runtime/CMakeLists.txt 'add_subdirectory('{base,gpu,report}')'
for header in runtime/{base/text,gpu/device,gpu/vendors/amd} launcher/{loader/plan,cli/flags} \
  packer/{model/file,gpu/survey,sources/source,sources/ctest/list,sources/cmake/tree,cli/commands}; do
  add "$header.hpp" '#include <string>'
done
includes runtime/gpu/vendors/amd.hpp gpu/device.hpp
includes launcher/cli/flags.hpp loader/plan.hpp
includes packer/model/file.hpp gpu/device.hpp # The runtime's gpu folder, and not the packer's.
includes packer/cli/commands.hpp gpu/survey.hpp
includes packer/sources/ctest/list.hpp sources/source.hpp
includes packer/sources/ctest/list.hpp sources/cmake/tree.hpp
add runtime/report/console.cpp 'void show() { std::cout << 1; }'
add packer/pipeline/assemble.cpp 'Manifest manifest;'
add packer/cli/why.cpp 'void why(const Manifest& manifest, ManifestEntry entry);  // Reads the Manifest.' 'auto text = "a Manifest";'
cp -r tree good
silent "$root/scripts/lib/check-layers" tree

# is_refused WORDS...: the checker reports the change that was just made, which is then undone.
is_refused() {
  exits 1 "$root/scripts/lib/check-layers" tree
  mentions "$@"
  rm -r tree
  cp -r good tree
}

includes runtime/base/text.hpp gpu/device.hpp
is_refused runtime/base/text.hpp:2 'may not include runtime/gpu/device.hpp'
includes launcher/prepare/tree.cpp cli/flags.hpp
is_refused launcher/prepare/tree.cpp 'may not include launcher/cli/flags.hpp'
includes packer/model/file.hpp gpu/survey.hpp
is_refused packer/model/file.hpp 'may not include packer/gpu/survey.hpp'
add packer/model/file.hpp '#include <sources/source.hpp>'
is_refused packer/model/file.hpp 'may not include packer/sources/source.hpp'

includes packer/cli/why.cpp loader/plan.hpp
is_refused packer/cli/why.cpp loader/plan.hpp reach
includes runtime/report/console.cpp model/file.hpp
is_refused runtime/report/console.cpp model/file.hpp reach
includes packer/model/file.hpp ../cli/commands.hpp
is_refused packer/model/file.hpp ../cli/commands.hpp reach
add packer/gpu/device.hpp ''
is_refused ambiguous packer/gpu/device.hpp runtime/gpu/device.hpp

for stray in runtime/misc launcher/misc packer/misc; do
  add $stray/a.cpp ''
  is_refused $stray 'no list'
done
add packer/a.cpp ''
is_refused packer/a.cpp 'no list'

includes runtime/gpu/device.hpp gpu/vendors/amd.hpp
is_refused cycle
prints runtime/gpu/vendors
includes packer/sources/cmake/tree.hpp sources/source.hpp
includes packer/sources/source.hpp sources/ctest/list.hpp
is_refused cycle
includes packer/sources/cmake/deep/a.cpp sources/ctest/list.hpp
is_refused cycle
prints packer/sources/cmake

add packer/cli/why.cpp 'void show() { std::cerr << 1; }'
is_refused packer/cli/why.cpp print
for code in 'void fill(Manifest& manifest);' 'Manifest manifest;' 'void copy(const Manifest& from, Manifest* to);'; do
  add packer/cli/why.cpp "$code"
  is_refused packer/cli/why.cpp:3 Manifest const
done
