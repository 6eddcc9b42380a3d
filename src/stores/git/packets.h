// Git's framing: each packet starts with its own length, in four hex digits. These functions do no I/O.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast::git {

/// A reply is cut short, or breaks the protocol. `what` is a clause that says how, with none of its bytes.
class DamagedReply : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// These end a message, and one of its sections.
inline constexpr std::string_view flush_packet = "0000";
inline constexpr std::string_view delimiter_packet = "0001";

std::string packet(std::string_view payload);

/// Takes one message from the front of `bytes`, and gives its payloads without the delimiters. A server's
/// `ERR` packet ends a message as a flush does.
std::vector<std::string_view> take_packets(std::string_view& bytes);

/// A payload without the line feed that it may end in.
std::string_view line_in(std::string_view payload);

/// What packets carry that start with the number of a band.
struct Bands {
  std::string data;
  /// The server's progress and errors, for people.
  std::string remarks;

  void add(std::string_view payload);
};

}  // namespace holdfast::git
