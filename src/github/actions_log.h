#pragma once

#include <string>
#include <string_view>

#include "base/log.h"

namespace holdfast {

/// `text` with no control characters but line feeds, and nothing that the runner would obey as a command.
std::string defuse_commands(std::string_view text);

/// The line that has the runner carry out the workflow command `name`, with its line feed.
std::string workflow_command(std::string_view name, std::string_view data);

/// A step's log, on stdout. Warnings and errors become annotations.
class ActionsLog final : public Log {
public:
  explicit ActionsLog(bool verbose) : verbose_(verbose) {}

  void write(Level level, std::string_view message) override;
  [[nodiscard]] bool verbose() const override { return verbose_; }

private:
  bool verbose_;
};

}  // namespace holdfast
