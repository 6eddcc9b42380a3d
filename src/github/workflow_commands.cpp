#include "github/workflow_commands.h"

#include "base/text.h"
#include "net/url.h"

namespace holdfast {
namespace {

/// Only `escapes` are the runner's. Any other percent sign stands for itself.
std::string unescape_command_part(std::string_view text, std::string_view escapes) {
  std::string value;
  while (!text.empty()) {
    const std::string_view escape = text.substr(0, 3);
    const bool known = escape.size() == 3 && escape.front() == '%' && escapes.find(escape) != escapes.npos;
    value += known ? url_unescape(escape) : std::string(1, text.front());
    text.remove_prefix(known ? escape.size() : 1);
  }
  return value;
}

constexpr std::string_view older_form_escapes = "%25%0D%0A%3B%5D";

/// `start` is where the command's name begins.
std::optional<PrintedCommand> command_at(std::string_view line, std::size_t start, std::string_view name,
                                         bool older_form) {
  const std::string_view closing = older_form ? "]" : "::";
  const auto end = line.find(closing, start);
  if (end == line.npos) return std::nullopt;
  const std::string_view head = line.substr(start, end - start);
  const std::string_view given_name = head.substr(0, head.find(' '));
  if (to_lower(given_name) != name) return std::nullopt;
  return PrintedCommand{head.substr(given_name.size()), line.substr(end + closing.size()), older_form};
}

}  // namespace

std::string PrintedCommand::data() const {
  return unescape_command_part(escaped_data, older_form ? older_form_escapes : "%25%0D%0A");
}

std::string PrintedCommand::property(std::string_view name) const {
  for (const std::string& pair : split_list(properties, older_form ? ";" : ",")) {
    const auto equals = pair.find('=');
    if (equals == pair.npos || to_lower(pair.substr(0, equals)) != name) continue;
    return unescape_command_part(pair.substr(equals + 1),
                                 older_form ? older_form_escapes : "%25%0D%0A%3A%2C");
  }
  return {};
}

std::optional<PrintedCommand> find_command(std::string_view line, std::string_view name) {
  if (trim(line).starts_with("::")) {
    if (auto command = command_at(line, line.find("::") + 2, name, false)) return command;
  }
  const auto start = line.find("##[");
  return start == line.npos ? std::nullopt : command_at(line, start + 3, name, true);
}

}  // namespace holdfast
