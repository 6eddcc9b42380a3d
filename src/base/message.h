// What Holdfast's own processes say to each other, and how that travels over a stream of bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"

namespace holdfast {

/// A list of fields, each of any bytes.
using Message = std::vector<std::string>;

std::string encode_message(const Message& message);

/// Removes the first message from `bytes`. Nothing until all of it has come. What is not a message, or is
/// longer than any of ours, gives an empty one.
std::optional<Message> take_message(std::string& bytes);

/// Reads a message's fields in order. Past the end it gives empty text and zeros.
class MessageReader {
public:
  explicit MessageReader(Message message) : message_(std::move(message)) {}

  std::string text() { return next_ < message_.size() ? std::move(message_[next_++]) : ""; }
  std::int64_t number();
  Duration duration() { return Duration(number()); }
  Instant instant() { return Instant(duration()); }
  std::vector<std::string> list();

private:
  Message message_;
  std::size_t next_ = 0;
};

/// These give the fields that the reader takes back.
inline std::string field(std::int64_t number) { return std::to_string(number); }
inline std::string field(Duration duration) { return field(duration.count()); }
inline std::string field(Instant instant) { return field(instant.time_since_epoch()); }
inline std::string field(const std::vector<std::string>& list) { return encode_message(list); }

}  // namespace holdfast
