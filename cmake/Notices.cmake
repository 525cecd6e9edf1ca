# Gathers the licences of what is linked in, from the packages that this build uses.

# kpack_notice(VARIABLE NAME LICENCE HOME PATTERN...) appends one. The patterns are below /usr/share.
function(kpack_notice variable name licence home)
  set(text "${${variable}}\n======== ${name} (${licence}), ${home}\n\n")
  list(TRANSFORM ARGN PREPEND /usr/share/)
  file(GLOB files ${ARGN})
  if(NOT files)
    message(NOTICE "The licence text of ${name} was not found, so the notices only name it.")
  endif()
  foreach(file ${files})
    file(READ ${file} terms)
    string(APPEND text "${terms}\n")
  endforeach()
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/LICENSE)
file(READ ${PROJECT_SOURCE_DIR}/LICENSE own)
set(launcher_notices "A bundle's launcher and loader are part of kpack, and are linked with the libraries below.
The tests and libraries that were packed keep their own terms.\n\n======== kpack\n\n${own}")
kpack_notice(launcher_notices glibc LGPL-2.1-or-later https://www.gnu.org/software/libc/
  doc/libc6/copyright common-licenses/LGPL-2.1 licenses/glibc/*)
kpack_notice(launcher_notices "libstdc++ and libgcc" "GPL-3.0-or-later WITH GCC-exception-3.1" https://gcc.gnu.org/
  doc/libstdc++6/copyright common-licenses/GPL-3 licenses/libgcc/*)
kpack_notice(launcher_notices CLI11 BSD-3-Clause https://github.com/CLIUtils/CLI11
  doc/libcli11-dev/copyright licenses/cli11*/*)
kpack_notice(launcher_notices "elfutils' libdw and libelf" LGPL-3.0-or-later https://sourceware.org/elfutils/
  doc/libdw-dev/copyright common-licenses/LGPL-3 licenses/elfutils-libs/*)
kpack_notice(launcher_notices Expat MIT https://libexpat.github.io/ doc/libexpat1-dev/copyright licenses/expat/*)
kpack_notice(launcher_notices fmt MIT https://fmt.dev/ doc/libfmt-dev/copyright licenses/fmt/*)
kpack_notice(launcher_notices libarchive BSD-2-Clause https://www.libarchive.org/
  doc/libarchive-dev/copyright licenses/libarchive/*)
kpack_notice(launcher_notices liblzma "public domain, or 0BSD from version 5.6" https://tukaani.org/xz/
  doc/liblzma-dev/copyright licenses/xz-libs/*)
kpack_notice(launcher_notices nlohmann-json MIT https://json.nlohmann.me/
  doc/nlohmann-json3-dev/copyright licenses/json-devel/*)
kpack_notice(launcher_notices pugixml MIT https://pugixml.org/ doc/libpugixml-dev/copyright licenses/pugixml/*)
kpack_notice(launcher_notices xxHash BSD-2-Clause https://xxhash.com/
  doc/libxxhash-dev/copyright licenses/xxhash-libs/*)
kpack_notice(launcher_notices zlib Zlib https://zlib.net/ doc/zlib1g-dev/copyright licenses/zlib*/*)
kpack_notice(launcher_notices zstd BSD-3-Clause https://facebook.github.io/zstd/
  doc/libzstd-dev/copyright licenses/libzstd/*)

set(packer_notices "\nThe rest is linked only into kpack itself.\n")
kpack_notice(packer_notices bzip2 bzip2-1.0.6 https://sourceware.org/bzip2/
  doc/libbz2-dev/copyright licenses/bzip2-libs/*)
kpack_notice(packer_notices libmd BSD-3-Clause https://www.hadrons.org/software/libmd/
  doc/libmd-dev/copyright licenses/libmd/*)
kpack_notice(packer_notices toml++ MIT https://marzer.github.io/tomlplusplus/
  doc/libtomlplusplus-dev/copyright licenses/tomlplusplus/*)
kpack_notice(packer_notices minizip Zlib https://zlib.net/ doc/libminizip-dev/copyright licenses/minizip*/*)
