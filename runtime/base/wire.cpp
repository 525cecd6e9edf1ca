// A line is `mark`, the kind's letter, and then a checksum and the message's bytes in base 64.
#include "base/wire.hpp"

#include <cstdint>
#include <utility>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/sparse.hpp"

namespace kpack::wire {
namespace {

constexpr std::string_view mark = "kpack#";
constexpr char first_digit = '0';             // The digits are the 64 characters from '0' on.
constexpr std::size_t bytes_in_a_line = 720;  // A Slurm message holds 1,024 bytes.
constexpr std::size_t longest_line = std::size_t{256} * 1024;
constexpr std::size_t sum_size = 4;

std::string checksum(std::string_view bytes) {
  return digest_of(bytes).hex().substr(0, sum_size);
}

void add_line(std::string& out, Kind kind, std::string_view bytes) {
  (out += mark) += static_cast<char>(kind);
  std::uint32_t held = 0;
  unsigned bits = 0;
  const std::string all = checksum(bytes) += bytes;
  for (const char byte : all) {
    held = held << 8U | static_cast<unsigned char>(byte);
    for (bits += 8; bits >= 6; bits -= 6)
      out += static_cast<char>(first_digit + (held >> (bits - 6) & 63U));
  }
  if (bits > 0) out += static_cast<char>(first_digit + (held << (6 - bits) & 63U));
  out += '\n';
}

}  // namespace

std::string encode(Kind kind, std::string_view bytes) {
  const std::size_t step =
      kind == Kind::console || kind == Kind::data ? bytes_in_a_line : bytes.size() + 1;
  std::string out;
  for (std::size_t at = 0; at < bytes.size() || at == 0; at += step)
    add_line(out, kind, bytes.substr(at, step));
  return out;
}

std::optional<Message> decode(std::string_view line) {
  const auto start = line.find(mark);
  if (start == std::string_view::npos || line.size() == start + mark.size()) return std::nullopt;
  line.remove_prefix(start + mark.size());
  std::string bytes;
  std::uint32_t held = 0;
  unsigned bits = 0;
  for (const char digit : line.substr(1)) {
    held = held << 6U | (static_cast<unsigned>(digit - first_digit) & 63U);
    bits += 6;
    if (bits < 8) continue;
    bits -= 8;
    bytes += static_cast<char>(held >> bits);
  }
  if (bytes.size() < sum_size || !bytes.starts_with(checksum(bytes.substr(sum_size)))) {
    throw Error("what came over the connection was garbled");
  }
  return Message{static_cast<Kind>(line[0]), bytes.substr(sum_size)};
}

void send_file(const std::string& path, std::string_view name, bool may_send_holes,
               const std::function<void(std::string_view)>& send) {
  constexpr std::uint64_t piece = 256 * bytes_in_a_line;
  const Fd file = Fd::open(path);
  send(encode(Kind::file, name));
  if ((file.status().st_mode & (S_IRGRP | S_IROTH)) == 0) send(encode(Kind::owner_only));
  std::uint64_t sent = 0;
  const auto send_piece = [&](std::uint64_t offset, std::string_view bytes) {
    if (offset > sent && may_send_holes) send(encode(Kind::hole, std::to_string(offset - sent)));
    for (; sent < offset && !may_send_holes; sent += piece)
      send(encode(Kind::data, std::string(std::min(piece, offset - sent), '\0')));
    if (!bytes.empty()) send(encode(Kind::data, bytes));
    sent = offset + bytes.size();
  };
  const std::uint64_t size = file.size();
  read_sparse(file, size, piece, send_piece);
  send_piece(size, {});
}

void Lines::read(std::string_view bytes, const std::function<void(std::string_view)>& take) {
  while (!bytes.empty()) {
    const std::size_t end = bytes.find('\n');
    partial_ += bytes.substr(0, end);
    if (end == std::string_view::npos && partial_.size() < longest_line) return;
    take(std::exchange(partial_, {}));
    bytes.remove_prefix(end == std::string_view::npos ? bytes.size() : end + 1);
  }
}

}  // namespace kpack::wire
