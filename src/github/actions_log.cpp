#include "github/actions_log.h"

#include <fmt/core.h>

#include <vector>

#include "base/text.h"
#include "os/streams.h"

namespace holdfast {
namespace {

// The runner obeys `::` after any Unicode blanks, and `##[` anywhere. Its comparisons may also pass over
// invisible characters, so only ASCII is trusted to keep the parts of either apart.
std::string defuse_line(std::string_view line) {
  std::string safe;
  bool at_start = true;
  int hashes = 0;
  for (const char byte : printable(line)) {
    if (static_cast<unsigned char>(byte) < 0x80) {
      if (byte == ':' && at_start) safe.insert(0, "> ");
      if (byte == '[' && hashes >= 2) safe += ' ';
      hashes = byte == '#' ? hashes + 1 : 0;
      at_start = at_start && byte == ' ';
    }
    safe += byte;
  }
  return safe;
}

std::string log_lines(Log::Level level, std::string_view message) {
  const std::string text = defuse_commands(message);
  if (level == Log::Level::error) return workflow_command("error", text);
  if (level == Log::Level::warning) return workflow_command("warning", text);
  // This does not use `::debug::`, which the runner hides when debugging was asked for only in a step's
  // `env`.
  return fmt::format("{}{}\n", level == Log::Level::debug ? "debug: " : "", text);
}

}  // namespace

std::string defuse_commands(std::string_view text) {
  std::vector<std::string> lines = split(text, "\n");
  for (std::string& line : lines) line = defuse_line(line);
  return join(lines, "\n");
}

std::string workflow_command(std::string_view name, std::string_view data) {
  std::string line = fmt::format("::{}::", name);
  for (const char byte : data) {
    const bool special = byte == '%' || byte == '\r' || byte == '\n';
    line += special ? fmt::format("%{:02X}", static_cast<int>(byte)) : std::string(1, byte);
  }
  return line + '\n';
}

void ActionsLog::write(Level level, std::string_view message) {
  print(Stream::output, log_lines(level, message));
}

}  // namespace holdfast
