#include "output/wheel.hpp"

#include <minizip/zip.h>
#include <regex.h>
#include <sha2.h>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "model/vendor_packing.hpp"

namespace kpack {
namespace {

// Returns the groups of the match, or nothing if `text` does not match.
Strings match(const char* pattern, const std::string& text) {
  regex_t compiled{};
  std::array<regmatch_t, 20> places{};
  if (regcomp(&compiled, pattern, REG_EXTENDED) != 0) throw Error("out of memory");
  const bool matches = regexec(&compiled, text.c_str(), places.size(), places.data(), 0) == 0;
  regfree(&compiled);
  if (!matches || contains(text, {"\0", 1})) return {};
  Strings groups;
  for (const auto& [start, end] : places) {
    groups.push_back(start < 0 ? ""
                               : text.substr(static_cast<std::size_t>(start),
                                             static_cast<std::size_t>(end - start)));
  }
  return groups;
}

// Drops the leading zeros of a number. An empty `part` counts as 0, and a word stays as it is.
std::string normal_number(const std::string& part) {
  if (part.find_first_not_of("0123456789") != std::string::npos) return part;
  const auto first = part.find_first_not_of('0');
  return first == std::string::npos ? "0" : part.substr(first);
}

std::string dotted(const std::string& text) {
  Strings parts = split(text, "-_.");
  for (auto& part : parts) part = normal_number(part);
  return join(parts, ".");
}

std::string toolkit_suffix(const GpuFacts& gpu) {
  std::string suffix;
  for (const VendorPacking& vendor : vendor_packings()) {
    const std::string version = gpu.toolkits.of(vendor.platform);
    if (!version.empty()) suffix += vendor.wheel_suffix + split(version, ".").front();
  }
  return suffix;
}

constexpr std::uint64_t part_size = std::uint64_t{1} << 20U;

// Encodes `bytes` as URL-safe base64, with no padding.
std::string base64(std::span<const std::uint8_t> bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  std::string text;
  for (std::size_t bit = 0; bit < bytes.size() * 8; bit += 6) {
    const unsigned pair =
        bytes[bit / 8] * 256U + (bit / 8 + 1 < bytes.size() ? bytes[bit / 8 + 1] : 0U);
    text += digits[pair >> (10 - bit % 8) & 63U];
  }
  return text;
}

// A zip file with its RECORD. A bundle is compressed already, so members are stored as they are.
// They have no times, so that the wheel is reproducible.
class WheelArchive {
 public:
  explicit WheelArchive(const Fd& file)
      : name_(file.name()),
        zip_(zipOpen64(sformat("/proc/self/fd/{}", file.get()).c_str(), APPEND_STATUS_CREATE)) {
    check(zip_ ? ZIP_OK : ZIP_ERRNO);
  }

  void add_text(const std::string& name, const std::string& text) {
    add(name, 0644, text.size(), [&](auto at, auto size) { return text.substr(at, size); });
  }

  // Adds a member of `size` bytes, whose parts come from read(offset, length).
  void add(const std::string& name, unsigned long mode, std::uint64_t size,
           const std::function<std::string(std::uint64_t, std::size_t)>& read) {
    constexpr unsigned long made_on_unix = 0x031e;  // Otherwise pip ignores the mode.
    constexpr unsigned long utf8_name = 0x0800;
    zip_fileinfo facts{};
    facts.tmz_date.tm_year = 1980;
    facts.tmz_date.tm_mday = 1;
    facts.external_fa = (S_IFREG | mode) << 16U;
    check(zipOpenNewFileInZip4_64(zip_.get(), name.c_str(), &facts, nullptr, 0, nullptr, 0, nullptr,
                                  0, 0, 0, 0, 0, 0, nullptr, 0, made_on_unix, utf8_name,
                                  size >= UINT32_MAX ? 1 : 0));
    SHA2_CTX hash{};
    SHA256Init(&hash);
    for (std::uint64_t at = 0; at < size; at += part_size) {
      const std::string bytes = read(at, std::min(part_size, size - at));
      SHA256Update(&hash, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
      check(zipWriteInFileInZip(zip_.get(), bytes.data(), static_cast<unsigned>(bytes.size())));
    }
    check(zipCloseFileInZip(zip_.get()));
    std::array<std::uint8_t, SHA256_DIGEST_LENGTH> digest{};
    SHA256Final(digest.data(), &hash);
    const bool is_plain = name.find_first_of(",\"\r\n") == std::string::npos;
    record_ +=
        sformat("{},sha256={},{}\n", is_plain ? name : '"' + replace_all(name, "\"", "\"\"") + '"',
                base64(digest), size);
  }

  void finish(const std::string& record_name) {
    add_text(record_name, record_ + record_name + ",,\n");
    check(zipClose(zip_.release(), nullptr));
  }

 private:
  struct Discard {
    void operator()(zipFile zip) const { zipClose(zip, nullptr); }
  };

  void check(int status) const {
    if (status != ZIP_OK) throw os_error("write", name_);
  }

  std::string name_;
  std::unique_ptr<void, Discard> zip_;
  std::string record_;
};

}  // namespace

std::optional<std::string> python_version(const std::string& text) {
  const Strings part = match(
      "^v?(([0-9]+)!)?([0-9]+(\\.[0-9]+)*)"                       // 2: epoch, 3: release
      "([-_.]?(a|alpha|b|beta|c|rc|pre|preview)[-_.]?([0-9]*))?"  // 6, 7
      "(-([0-9]+)|[-_.]?(post|rev|r)[-_.]?([0-9]*))?"             // 9 or 11
      "([-_.]?dev[-_.]?([0-9]*))?"                                // 13
      "(\\+([a-z0-9]+([-_.][a-z0-9]+)*))?$",                      // 15: local
      lower_case(trim(text)));
  if (part.empty()) return std::nullopt;
  std::string version =
      (normal_number(part[2]) == "0" ? "" : normal_number(part[2]) + "!") + dotted(part[3]);
  if (!part[6].empty())
    version += (part[6][0] <= 'b' ? part[6].substr(0, 1) : "rc") + normal_number(part[7]);
  if (!part[8].empty()) version += ".post" + normal_number(part[9] + part[11]);
  if (!part[12].empty()) version += ".dev" + normal_number(part[13]);
  if (!part[15].empty()) version += "+" + dotted(part[15]);
  return version;
}

WheelName name_wheel(const Manifest& manifest, const Cpu& cpu) {
  if (match("^[a-z0-9]([-_.a-z0-9]*[a-z0-9])?$", lower_case(manifest.name)).empty()) {
    throw Error(sformat("{} cannot be the name of a wheel", shell_quote(manifest.name)),
                "give --name ASCII letters and digits, with any of - _ . between them");
  }
  const auto version = python_version(manifest.version);
  if (!version) {
    throw Error(sformat("{} cannot be the version of a wheel", shell_quote(manifest.version)),
                "give --build-id one of PEP 440, such as 1.2.0, 1.2.0rc1 or 1.2.0+nightly.42");
  }
  Strings parts = split(lower_case(manifest.name), "-_.");
  std::erase(parts, "");
  WheelName name{join(parts, "_"), *version};
  if (const std::string suffix = toolkit_suffix(manifest.gpu); !name.project.ends_with(suffix))
    name.project += suffix;

  // A bundle needs no libc. manylinux2014 is named because its systems have kpack's oldest kernel.
  const bool stands_alone = std::ranges::none_of(manifest.host_needs, [](const HostNeed& need) {
    return need.kind == HostNeed::Kind::library;
  });
  for (const auto& kind :
       words(stands_alone ? "manylinux2014 manylinux_2_17 musllinux_1_1" : "linux"))
    name.platforms.push_back(sformat("{}_{}", kind, cpu.uname));
  return name;
}

std::string WheelName::file_name() const {
  return sformat("{}-{}-py3-none-{}.whl", project, version, join(platforms, "."));
}

void write_wheel(const WheelName& name, const std::string& bundle, const std::string& path) {
  const std::string stem = name.project + "-" + name.version;
  std::string wheel =
      "Wheel-Version: 1.0\nGenerator: kpack " KPACK_VERSION "\nRoot-Is-Purelib: false\n";
  for (const auto& platform : name.platforms) wheel += sformat("Tag: py3-none-{}\n", platform);

  AtomicFile output(path, 0666);
  WheelArchive archive(output.file());
  const Fd file = Fd::open(bundle);
  archive.add(stem + ".data/scripts/" + name_of(bundle), 0755, file.size(),
              [&](auto at, auto size) { return file.read_at(at, size); });
  archive.add_text(
      stem + ".dist-info/METADATA",
      sformat("Metadata-Version: 2.1\nName: {}\nVersion: {}\nSummary: Tests, as one executable\n",
              replace_all(name.project, "_", "-"), name.version));
  archive.add_text(stem + ".dist-info/WHEEL", wheel);
  archive.finish(stem + ".dist-info/RECORD");
  output.commit(AtomicFile::Sync::no);
}

}  // namespace kpack
