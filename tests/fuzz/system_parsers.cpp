// Windows's rules for command lines, names and wildcards, and what macOS tells of a process's start.
#include <fnmatch.h>

#include <algorithm>

#include "base/quoted_words.h"
#include "base/text.h"
#include "fuzz/expect.h"
#include "fuzz/parsers.h"
#include "os/macos/start_block.h"
#include "os/windows/text/command_lines.h"
#include "os/windows/text/file_names.h"
#include "os/windows/text/wildcards.h"
#include "stores/record_name.h"

namespace holdfast::testing {
namespace {

bool check_command_line(std::string_view input) {
  const auto arguments = split(input, "/");
  expect(shell_words(windows::command_line_of(arguments)) == arguments, "a program gets its arguments back");
  const auto line = windows::batch_line_of(arguments);
  if (!line) return false;
  const std::string inner = line->substr(line->find('"') + 1, line->size() - line->find('"') - 2);
  expect(shell_words(inner) == arguments, "a batch file can pass its arguments on");
  for (bool is_quoted = false; const char character : inner) {
    is_quoted = is_quoted != (character == '"');
    expect(std::string_view(is_quoted ? "%\r\n" : "%\r\n&|<>^()").find(character) == std::string_view::npos,
           "cmd finds nothing to act on");
  }
  return true;
}

bool check_windows_name(std::string_view input) {
  const std::string name = record_file_name({RecordKind::lock, std::string(input)});
  const std::string held = windows::with_stand_ins(name);
  expect(held.find_first_of("<>:\"|?*\\/") == held.npos, "Windows can hold a record's file");
  expect(windows::without_stand_ins(held) == name, "no two records share a file");
  if (const auto path = windows::path_of_file_url("", std::string(input)))
    expect(path->substr(1, 2) == ":/" && windows::path_of_file_url("", *path) == path,
           "a store's path is full");
  if (windows::fault_of_path(input)) return false;
  expect(input.find_first_of(":\\") == input.npos && !input.ends_with('.'),
         "an accepted path means what it says");
  return true;
}

bool check_wildcards(std::string_view input) {
  const std::string pattern(input.substr(0, input.find(' ')));
  const std::string name(input.substr(input.find(' ') + 1));
  const bool matches = windows::matches_wildcards(pattern, name);
  // C libraries differ on a bracket inside brackets and on a pattern that breaks off, and C's text ends at
  // NUL.
  const bool is_defined = std::ranges::count(pattern, '[') <= 1 && !pattern.ends_with('-') &&
                          !pattern.ends_with('\\') && input.find('\0') == input.npos;
  expect(!is_defined || matches == (fnmatch(pattern.c_str(), name.c_str(), 0) == 0), "it matches as on Unix");
  return matches;
}

bool check_start_block(std::string_view input) {
  const StartBlock block = parse_start_block(input);
  expect(join(block.arguments, "").size() + join(block.environment, "").size() <= input.size(),
         "nothing is made up");
  expect(std::ranges::count(block.environment, "") == 0, "no variable is empty");
  return !block.arguments.empty();
}

}  // namespace

std::vector<Parser> system_parsers() {
  using namespace std::string_literals;
  return {{"start_block", check_start_block, {"\2\0\0\0/bin/sh\0\0\0sh\0-c\0A=1\0\0B=2\0"s}},
          {"windows_command_line", check_command_line, {R"(C:\a b\x.cmd/a&b//(c)\/^!|/é)"}},
          {"windows_name", check_windows_name, {"dist/größe/console.log", "a b/com10/.git/x"}},
          {"windows_wildcards",
           check_wildcards,
           {"*a?[!]b-d]*.js xxayez.js", R"(\*[a\]-] *])", "[[:digit:]]* 1"}}};
}

}  // namespace holdfast::testing
