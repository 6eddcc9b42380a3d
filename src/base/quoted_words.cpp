#include "base/quoted_words.h"

#include <utility>

namespace holdfast {

std::vector<std::string> shell_words(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  bool quoted = false;
  std::size_t backslashes = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char byte = line[at];
    const std::size_t escapes = std::exchange(backslashes, byte == '\\' ? backslashes + 1 : 0);
    const bool separates = !quoted && (byte == ' ' || byte == '\t');
    if (!separates && !in_word) words.emplace_back();
    in_word = !separates;
    if (separates) continue;

    std::string& word = words.back();
    if (byte != '"') {
      word += byte;
      continue;
    }
    // Before a quote mark, each pair of backslashes stands for one, and an odd one escapes the mark.
    word.resize(word.size() - (escapes + 1) / 2);
    if (escapes % 2 == 1) {
      word += '"';
    } else if (quoted && line.substr(at + 1).starts_with('"')) {
      word += line[++at];
    } else {
      quoted = !quoted;
    }
  }
  return words;
}

}  // namespace holdfast
