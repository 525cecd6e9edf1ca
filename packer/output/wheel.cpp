#include <minizip/zip.h>
#include <sha2.h>

#include <array>
#include <memory>

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "output/wheel.hpp"

namespace kpack {
namespace {

constexpr std::uint64_t part_size = std::uint64_t{1} << 20U;

// The URL-safe kind, with no padding.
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

// A zip file with its RECORD. Nothing is compressed, as a bundle is already, and nothing has a
// time.
class Archive {
 public:
  explicit Archive(const Fd& file)
      : name_(file.name()),
        zip_(zipOpen64(sformat("/proc/self/fd/{}", file.get()).c_str(), APPEND_STATUS_CREATE)) {
    check(zip_ ? ZIP_OK : ZIP_ERRNO);
  }

  void add_program(const std::string& name, const Fd& file) {
    const std::uint64_t size = file.size();
    begin(name, 0755, size);
    for (std::uint64_t at = 0; at < size; at += part_size)
      write(file.read_at(at, std::min(part_size, size - at)));
    end(name, size);
  }

  void add_text(const std::string& name, const std::string& text) {
    begin(name, 0644, text.size());
    write(text);
    end(name, text.size());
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

  void begin(const std::string& name, unsigned long mode, std::uint64_t size) {
    constexpr unsigned long made_on_unix = 0x031e;  // Or the mode would not count.
    constexpr unsigned long utf8_name = 0x0800;
    zip_fileinfo facts{};
    facts.tmz_date.tm_year = 1980;
    facts.tmz_date.tm_mday = 1;
    facts.external_fa = (S_IFREG | mode) << 16U;
    check(zipOpenNewFileInZip4_64(zip_.get(), name.c_str(), &facts, nullptr, 0, nullptr, 0, nullptr,
                                  0, 0, 0, 0, 0, 0, nullptr, 0, made_on_unix, utf8_name,
                                  size >= UINT32_MAX ? 1 : 0));
    SHA256Init(&hash_);
  }

  void write(const std::string& bytes) {
    SHA256Update(&hash_, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    check(zipWriteInFileInZip(zip_.get(), bytes.data(), static_cast<unsigned>(bytes.size())));
  }

  void end(const std::string& name, std::uint64_t size) {
    check(zipCloseFileInZip(zip_.get()));
    std::array<std::uint8_t, SHA256_DIGEST_LENGTH> digest{};
    SHA256Final(digest.data(), &hash_);
    const bool is_plain = name.find_first_of(",\"\r\n") == std::string::npos;
    record_ +=
        sformat("{},sha256={},{}\n", is_plain ? name : '"' + replace_all(name, "\"", "\"\"") + '"',
                base64(digest), size);
  }

  std::string name_;
  std::unique_ptr<void, Discard> zip_;
  SHA2_CTX hash_{};
  std::string record_;
};

}  // namespace

void write_wheel(const WheelName& name, const std::string& bundle, const std::string& path) {
  const std::string stem = name.project + "-" + name.version;
  std::string wheel =
      "Wheel-Version: 1.0\nGenerator: kpack " KPACK_VERSION "\nRoot-Is-Purelib: false\n";
  for (const auto& platform : name.platforms) wheel += sformat("Tag: py3-none-{}\n", platform);

  AtomicFile output(path, 0666);
  Archive archive(output.file());
  archive.add_program(stem + ".data/scripts/" + name_of(bundle), Fd::open(bundle));
  archive.add_text(
      stem + ".dist-info/METADATA",
      sformat("Metadata-Version: 2.1\nName: {}\nVersion: {}\nSummary: Tests, as one executable\n",
              replace_all(name.project, "_", "-"), name.version));
  archive.add_text(stem + ".dist-info/WHEEL", wheel);
  archive.finish(stem + ".dist-info/RECORD");
  output.commit(AtomicFile::Sync::no);
}

}  // namespace kpack
