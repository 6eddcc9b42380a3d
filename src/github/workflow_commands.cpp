#include "github/workflow_commands.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "net/url.h"
#include "os/byte_search.h"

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

constexpr std::string_view older_form_opening = "##[";
constexpr std::size_t longest_kept_text = std::size_t{1} << 20;

bool is_line_end(char byte) { return byte == '\r' || byte == '\n'; }

std::size_t end_of_first_line(std::string_view text) {
  return std::ranges::find_if(text, is_line_end) - text.begin();
}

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

/// The command called `name`, if the runner would find it in `line`.
std::optional<PrintedCommand> find_command(std::string_view line, std::string_view name) {
  if (trim(line).starts_with("::")) {
    if (auto command = command_at(line, line.find("::") + 2, name, false)) return command;
  }
  const auto start = line.find(older_form_opening);
  return start == line.npos ? std::nullopt : command_at(line, start + 3, name, true);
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

void CommandFilter::add(std::string_view bytes) {
  const std::size_t end = end_of_first_line(bytes);
  // No result can have a longer line, and a script's stderr must not fill the memory.
  if (open_line_.size() <= limits::output_bytes) open_line_ += bytes.substr(0, end);
  if (end < bytes.size()) {
    finish();
    const std::size_t rest = bytes.find_last_of("\r\n") + 1;
    take_lines(bytes.substr(end, rest - end));
    open_line_ = bytes.substr(rest);
  }
  if (open_line_.size() > longest_kept_text && !open_line_is_command_) pass_on_start_of_long_line();
}

void CommandFilter::finish() {
  take_line(open_line_);
  open_line_.clear();
  open_line_is_command_ = false;
}

void CommandFilter::take_line(std::string_view line) {
  if (const auto command = find_command(line, name_)) return on_command_(line, *command);
  on_text_(line);
}

void CommandFilter::take_lines(std::string_view lines) {
  if (!holds_bytes(lines, "::") && !holds_bytes(lines, older_form_opening)) return on_text_(lines);
  while (!lines.empty()) {
    const std::size_t end = end_of_first_line(lines);
    if (end > 0) take_line(lines.substr(0, end));
    on_text_(lines.substr(end, 1));
    lines.remove_prefix(end + 1);
  }
}

/// A command of the older form may start anywhere, so the end is kept, in case it is the start of one.
void CommandFilter::pass_on_start_of_long_line() {
  constexpr std::size_t kept_end = 4096;
  open_line_is_command_ = find_command(open_line_, name_).has_value();
  if (open_line_is_command_) return;
  const std::size_t passed = open_line_.size() - kept_end;
  on_text_(std::string_view(open_line_).substr(0, passed));
  open_line_.erase(0, passed);
}

void filter_commands(const Source& text, std::string_view name, Sink on_text,
                     CommandFilter::OnCommand on_command) {
  CommandFilter filter(name, std::move(on_text), std::move(on_command));
  copy_stream(text, [&](std::string_view bytes) { filter.add(bytes); });
  filter.finish();
}

}  // namespace holdfast
