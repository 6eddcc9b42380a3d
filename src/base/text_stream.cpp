#include "base/text_stream.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace holdfast {

std::string WholeCharacters::add(std::string_view bytes) {
  constexpr std::size_t longest_unfinished = 3;
  std::string text = std::exchange(unfinished_, {}).append(bytes);
  const auto starts_a_long_character = [](unsigned char byte) { return byte >= 0xc0; };
  const auto tail = text.end() - static_cast<std::ptrdiff_t>(std::min(text.size(), longest_unfinished));
  const auto cut = std::find_if(tail, text.end(), starts_a_long_character);
  unfinished_.assign(cut, text.end());
  text.erase(cut, text.end());
  return text;
}

void copy_text(const Source& source, const Sink& sink) {
  WholeCharacters characters;
  copy_stream(source, [&](std::string_view bytes) { sink(characters.add(bytes)); });
  sink(characters.finish());
}

bool is_utf8(const Source& source) {
  bool is_valid = true;
  copy_text(source, [&](std::string_view text) { is_valid = is_valid && is_utf8(text); });
  return is_valid;
}

}  // namespace holdfast
