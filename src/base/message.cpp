#include "base/message.h"

#include "base/limits.h"
#include "base/text.h"

namespace holdfast {
namespace {

constexpr std::size_t most_length_digits = 8;

/// A message and each of its fields are their length in decimal, a colon, and then their bytes.
std::string with_length(std::string_view bytes) {
  return std::to_string(bytes.size()).append(":").append(bytes);
}

enum class Framing { whole, unfinished, garbled };

Framing take_with_length(std::string_view& bytes, std::string_view& taken) {
  const auto colon = bytes.substr(0, most_length_digits + 1).find(':');
  if (colon == bytes.npos) return bytes.size() > most_length_digits ? Framing::garbled : Framing::unfinished;
  const auto length = static_cast<std::uint64_t>(parse_integer(bytes.substr(0, colon)).value_or(-1));
  if (length > limits::reply_bytes) return Framing::garbled;
  if (bytes.size() - colon - 1 < length) return Framing::unfinished;
  taken = bytes.substr(colon + 1, length);
  bytes.remove_prefix(colon + 1 + length);
  return Framing::whole;
}

}  // namespace

std::string encode_message(const Message& message) {
  std::string fields;
  for (const std::string& text : message) fields += with_length(text);
  return with_length(fields);
}

std::optional<Message> take_message(std::string& bytes) {
  std::string_view rest = bytes;
  std::string_view fields;
  Framing framing = take_with_length(rest, fields);
  if (framing == Framing::unfinished) return std::nullopt;
  Message message;
  while (framing == Framing::whole && !fields.empty()) {
    std::string_view text;
    framing = take_with_length(fields, text);
    message.emplace_back(text);
  }
  if (framing != Framing::whole) {
    bytes.clear();
    return Message{};
  }
  bytes.erase(0, bytes.size() - rest.size());
  return message;
}

std::int64_t MessageReader::number() { return parse_integer(text()).value_or(0); }

std::vector<std::string> MessageReader::list() {
  std::string bytes = text();
  return take_message(bytes).value_or(Message{});
}

}  // namespace holdfast
