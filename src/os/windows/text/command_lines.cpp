#include "os/windows/text/command_lines.h"

#include <algorithm>
#include <cctype>
#include <span>
#include <utility>

#include "base/text.h"

namespace holdfast::windows {
namespace {

/// Backslashes count only before a quote mark, which the closing one is too.
std::string in_quotes(const std::string& word) {
  std::string quoted = "\"";
  std::size_t backslashes = 0;
  for (const char character : word) {
    const std::size_t before = std::exchange(backslashes, character == '\\' ? backslashes + 1 : 0);
    if (character == '"') quoted.append(before + 1, '\\');
    quoted += character;
  }
  return quoted.append(backslashes, '\\') + '"';
}

/// cmd also splits at commas, semicolons, equals signs and some spaces beyond ASCII.
bool is_plain_to_cmd(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 ||
         std::string_view("#$*+-./:?@\\_").find(character) != std::string_view::npos;
}

}  // namespace

std::string command_line_of(const std::vector<std::string>& arguments) {
  constexpr const char* needs_quotes = " \t\n\v\r\"*?";
  std::vector<std::string> words;
  for (const std::string& word : arguments)
    words.push_back(word.empty() || word.find_first_of(needs_quotes) != word.npos ? in_quotes(word) : word);
  return join(words, " ");
}

// It expands wildcards and braces that are not quoted, and between quotes a backslash escapes another.
std::string cygwin_line_of(const std::vector<std::string>& arguments) {
  std::vector<std::string> words{command_line_of({arguments.at(0)})};
  for (const std::string& word : std::span(arguments).subspan(1)) {
    if (!word.empty() && word.find_first_of(" \t\n\v\r\"'\\*?[]{}()~@") == word.npos) {
      words.push_back(word);
      continue;
    }
    std::string& quoted = words.emplace_back("\"");
    for (const char character : word)
      quoted.append(character == '"' || character == '\\' ? 1 : 0, '\\') += character;
    quoted += '"';
  }
  return join(words, " ");
}

std::optional<std::string> batch_line_of(const std::vector<std::string>& arguments) {
  std::vector<std::string> words;
  for (const std::string& word : arguments) {
    const auto is_unsafe = [](unsigned char byte) {
      return byte == '"' || byte == '%' || (byte < ' ' && byte != '\t');
    };
    if (std::ranges::any_of(word, is_unsafe)) return std::nullopt;
    const bool is_plain = !words.empty() && !word.empty() && std::ranges::all_of(word, is_plain_to_cmd);
    words.push_back(is_plain ? word : in_quotes(word));
  }
  // With /S, cmd removes the outer quote marks and no others. /V:OFF keeps it from expanding !NAME!.
  return "/D /E:ON /V:OFF /S /C \"" + join(words, " ") + '"';
}

}  // namespace holdfast::windows
