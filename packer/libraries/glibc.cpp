#include "libraries/glibc.hpp"

#include <array>
#include <map>

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"

namespace kpack {
namespace {

constexpr std::size_t few_locales = 8;  // Each takes about 3 MB.

void add_tree(const std::string& source, const BundlePath& path, const Provenance& origin,
              FileSet& files) {
  for (const auto& name : list_folder(source)) {
    const std::string child = join_path(source, name);
    if (is_folder(child)) add_tree(child, path / name, origin, files);
    if (is_file(child)) files.add_file(path / name, real_path(child), EntryKind::data, origin);
  }
}

// With LOCPATH set, glibc reads no archive, so an archived locale is packed as one file for each
// category.
// The layout is that of glibc's locale/locarchive.h.
struct ArchiveHeader {
  std::uint32_t magic, serial, names_offset, names_used, names_size;
};
struct ArchiveName {
  std::uint32_t hash, name_offset, record_offset;
};
struct ArchiveRecord {
  struct Part {
    std::uint32_t offset, size;
  };
  std::uint32_t references;
  std::array<Part, 13> parts;
};

std::map<std::string, ArchiveRecord> read_archive(const std::string& archive_path) {
  constexpr std::uint32_t magic = 0xde020109;
  std::map<std::string, ArchiveRecord> locales;
  if (!is_file(archive_path)) return locales;
  const MappedFile mapped(Fd::open(archive_path));
  const ByteView archive(mapped.bytes());
  if (archive.size() < sizeof(ArchiveHeader) || archive.read<std::uint32_t>(0) != magic) {
    return locales;
  }
  try {
    const auto header = archive.read<ArchiveHeader>(0);
    for (std::uint64_t i = 0; i < header.names_size; ++i) {
      const auto name = archive.read<ArchiveName>(header.names_offset + i * sizeof(ArchiveName));
      if (name.record_offset == 0) continue;
      locales.emplace(archive.c_string(name.name_offset),
                      archive.read<ArchiveRecord>(name.record_offset));
    }
  } catch (const Error& error) {
    throw Error(sformat("{} is broken: {}", archive_path, error.what()),
                "make it again with locale-gen or localedef");
  }
  return locales;
}

void add_from_archive(const std::string& archive_path, const ArchiveRecord& record,
                      const BundlePath& path, const Provenance& origin, FileSet& files) {
  // The parts are in this order. LC_ALL has a place, but no file.
  const Strings names = words(
      "LC_CTYPE LC_NUMERIC LC_TIME LC_COLLATE LC_MONETARY LC_MESSAGES/SYS_LC_MESSAGES LC_ALL "
      "LC_PAPER LC_NAME LC_ADDRESS LC_TELEPHONE LC_MEASUREMENT LC_IDENTIFICATION");
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names.at(i) == "LC_ALL") continue;
    files.add_file(path / names.at(i), archive_path, EntryKind::data, origin,
                   ElfFile::Extent{record.parts.at(i).offset, record.parts.at(i).size});
  }
}

}  // namespace

const Strings& glibc_libraries() {
  static const Strings names{
      "libc.so.6",
      "libm.so.6",
      "libmvec.so.1",          // Vectorised libm.
      "libdl.so.2",            // Empty since 2.34, but libcuda names it.
      "libpthread.so.0",       // The same.
      "librt.so.1",            // The same.
      "libutil.so.1",          // MPI and Python name it.
      "libanl.so.1",           // Asynchronous name lookup.
      "libresolv.so.2",        // Kerberos and NSS modules name it.
      "libnsl.so.1",           // Old vendor libraries name it.
      "libBrokenLocale.so.1",  // Old X libraries name it.
      "libnss_files.so.2",     // libc opens these four for getpwuid and getaddrinfo.
      "libnss_dns.so.2",
      "libnss_compat.so.2",
      "libnss_hesiod.so.2",
      "libthread_db.so.1",       // gdb needs the one that matches, to see threads.
      "libc_malloc_debug.so.0",  // For MALLOC_CHECK_, by LD_PRELOAD.
  };
  return names;
}

bool is_glibc_library(const std::string& name) {
  return contains(glibc_libraries(), name_of(name));
}

std::string add_gconv(const std::string& libc, const Sysroot& sysroot, const Provenance& origin,
                      FileSet& files) {
  const std::string folder = sysroot.inner(parent_of(real_path(libc)));
  // Where /usr is not merged, libc is in /lib64 and its modules are in /usr/lib64.
  for (const auto& candidate :
       {folder, "/usr" + folder, parent_of(folder) + "/usr/" + name_of(folder)}) {
    const auto source = try_real_path(sysroot.locate(normal_path(candidate + "/gconv")));
    if (!source) continue;
    BundlePath path(layout::system + *source);
    if (files.find(path) == nullptr) add_tree(*source, path, origin, files);
    return path;
  }
  return {};
}

void add_locales(const Sysroot& sysroot, const Provenance& origin, FileSet& files) {
  if (files.find(layout::locales) != nullptr) return;
  const BundlePath top(layout::locales);
  files.add_folder(top);
  const std::string locale_folder = sysroot.locate("/usr/lib/locale");
  const std::string archive = sysroot.locate("/usr/lib/locale/locale-archive");
  const auto archived = read_archive(archive);
  Strings loose = is_folder(locale_folder) ? list_folder(locale_folder) : Strings{};
  std::erase_if(loose, [&](const std::string& name) {
    return archived.contains(name) || !is_folder(join_path(locale_folder, name));
  });
  const auto wanted = [&](const std::string& name) {
    return archived.size() + loose.size() <= few_locales ||
           matches_any({"c.utf8", "c.utf-8", "en_us.utf8"}, lower_case(name));
  };
  for (const auto& [name, record] : archived) {
    if (wanted(name)) add_from_archive(archive, record, top / name, origin, files);
  }
  for (const auto& name : loose) {
    if (wanted(name)) add_tree(join_path(locale_folder, name), top / name, origin, files);
  }
}

}  // namespace kpack
