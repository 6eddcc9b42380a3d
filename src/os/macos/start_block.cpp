#include "os/macos/start_block.h"

#include <algorithm>
#include <cstring>

namespace holdfast {
namespace {

std::string_view take_text(std::string_view& bytes) {
  const std::string_view text = bytes.substr(0, bytes.find('\0'));
  bytes.remove_prefix(std::min(text.size() + 1, bytes.size()));
  return text;
}

}  // namespace

StartBlock parse_start_block(std::string_view bytes) {
  int count = 0;
  if (bytes.size() < sizeof count) return {};
  std::memcpy(&count, bytes.data(), sizeof count);
  bytes.remove_prefix(sizeof count);
  take_text(bytes);
  bytes.remove_prefix(std::min(bytes.find_first_not_of('\0'), bytes.size()));

  StartBlock block;
  for (; count > 0 && !bytes.empty(); --count) block.arguments.emplace_back(take_text(bytes));
  while (!bytes.empty()) {
    // A program that has set its title leaves empty texts where its arguments were.
    if (const std::string_view entry = take_text(bytes); !entry.empty())
      block.environment.emplace_back(entry);
  }
  return block;
}

}  // namespace holdfast
