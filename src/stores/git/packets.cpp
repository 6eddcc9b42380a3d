#include "stores/git/packets.h"

#include <fmt/core.h>

#include <charconv>

namespace holdfast::git {
namespace {

constexpr std::size_t length_digits = 4;

constexpr char data_band = 1;
constexpr char progress_band = 2;
constexpr char error_band = 3;

std::size_t length_of_first_packet(std::string_view bytes) {
  if (bytes.size() < length_digits) throw DamagedReply("it is cut short");
  std::size_t length = 0;
  const std::string digits(bytes.substr(0, length_digits));
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, length, 16).ptr != end || length < length_digits)
    throw DamagedReply("it is not made of git's packets");
  if (length > bytes.size()) throw DamagedReply("it is cut short");
  return length;
}

}  // namespace

std::string packet(std::string_view payload) {
  return fmt::format("{:04x}{}", payload.size() + length_digits, payload);
}

std::vector<std::string_view> take_packets(std::string_view& bytes) {
  std::vector<std::string_view> payloads;
  while (!bytes.starts_with(flush_packet)) {
    const std::size_t length =
        bytes.starts_with(delimiter_packet) ? length_digits : length_of_first_packet(bytes);
    const std::string_view payload = bytes.substr(length_digits, length - length_digits);
    bytes.remove_prefix(length);
    if (!payload.empty()) payloads.push_back(payload);
    if (payload.starts_with("ERR ")) return payloads;
  }
  bytes.remove_prefix(flush_packet.size());
  return payloads;
}

std::string_view line_in(std::string_view payload) {
  if (payload.ends_with('\n')) payload.remove_suffix(1);
  return payload;
}

void Bands::add(std::string_view payload) {
  if (payload.starts_with(data_band)) {
    data += payload.substr(1);
  } else if (payload.starts_with(progress_band) || payload.starts_with(error_band)) {
    remarks += payload.substr(1);
  } else {
    throw DamagedReply("one of its packets is in no band");
  }
}

}  // namespace holdfast::git
