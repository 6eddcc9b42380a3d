#include "base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/asn1.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>

namespace holdfast {
namespace {

bool is_continuation_byte(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

/// The length of the character that starts `text`, or 0 if those bytes are not UTF-8.
std::size_t character_length(std::string_view text) {
  constexpr std::size_t longest_character = 4;
  if (static_cast<unsigned char>(text.front()) < 0x80) return 1;
  unsigned long code_point = 0;
  const int length = UTF8_getc(reinterpret_cast<const unsigned char*>(text.data()),
                               static_cast<int>(std::min(text.size(), longest_character)), &code_point);
  return std::max(length, 0);
}

bool is_control_character(std::string_view character) {
  const auto lead = static_cast<unsigned char>(character[0]);
  return lead < 0x20 || lead == 0x7f || (lead == 0xc2 && static_cast<unsigned char>(character[1]) < 0xa0);
}

std::string escape_byte(char byte) {
  if (byte == '\n') return "\\n";
  if (byte == '\r') return "\\r";
  if (byte == '\t') return "\\t";
  return fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
}

/// How many bytes must be added, dropped or replaced to turn one text into the other.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t by_replacing = diagonal + (letter == to[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({by_replacing, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n\f\v";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (;;) {
    const auto end = text.find_first_of(separators);
    parts.emplace_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string> split_list(std::string_view text, std::string_view separators) {
  std::vector<std::string> items;
  for (const auto& part : split(text, separators)) {
    if (const auto item = trim(part); !item.empty()) items.emplace_back(item);
  }
  return items;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<std::string> nearest_text(std::string_view typed, const std::vector<std::string>& candidates) {
  // One or two letters occur in too many candidates to say which one was meant.
  constexpr std::size_t shortest_part = 3;
  const std::string wanted = to_lower(typed);
  const auto remoteness = [&](const std::string& candidate) {
    const std::string other = to_lower(candidate);
    const std::size_t distance = edit_distance(wanted, other);
    const bool is_part = std::min(wanted.size(), other.size()) >= shortest_part &&
                         (other.find(wanted) != other.npos || wanted.find(other) != wanted.npos);
    const bool is_slip = distance <= std::max<std::size_t>(wanted.size() / 4, 1);
    return std::pair(!is_part && !is_slip, distance);
  };
  if (candidates.empty()) return std::nullopt;
  return std::ranges::min(candidates, {}, remoteness);
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const auto length = character_length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string force_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const auto length = character_length(text);
    valid += length == 0 ? "?" : text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return valid;
}

std::string shorten(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return std::string(text);
  constexpr std::string_view ellipsis = "...";
  if (limit < ellipsis.size()) return {};
  auto end = limit - ellipsis.size();
  while (end > 0 && is_continuation_byte(text[end])) --end;
  return std::string(text.substr(0, end)).append(ellipsis);
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto length = character_length(text);
    const bool plain = length > 0 && !is_control_character(text.substr(0, length));
    plain ? shown.append(text, 0, length) : shown.append(escape_byte(text[0]));
    text.remove_prefix(plain ? length : 1);
  }
  return shown;
}

std::string quote(std::string_view text) { return fmt::format("\"{}\"", printable(shorten(text, 200))); }

}  // namespace holdfast
