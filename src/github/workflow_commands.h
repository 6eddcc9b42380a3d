// The commands that a script gives the runner by printing them.
#pragma once

#include <string>
#include <string_view>

#include "base/stream.h"

namespace holdfast {

/// Both parts point into the line.
struct PrintedCommand {
  std::string_view properties;
  std::string_view escaped_data;
  /// The form ##[name properties]data, and not ::name properties::data.
  bool older_form = false;

  [[nodiscard]] std::string data() const;
  /// Empty if there is none. `name` is in lower case.
  [[nodiscard]] std::string property(std::string_view name) const;
};

/// Goes through a stream in lines, as the runner sees them, and picks out the commands of one name, which is
/// given in lower case.
class CommandFilter {
public:
  /// It is given the line without its end, which goes with the other text.
  using OnCommand = std::function<void(std::string_view line, const PrintedCommand&)>;

  /// All bytes go, in order, to one of the two functions. Only a command's line is ever kept whole.
  CommandFilter(std::string_view name, Sink on_text, OnCommand on_command)
      : name_(name), on_text_(std::move(on_text)), on_command_(std::move(on_command)) {}

  void add(std::string_view bytes);
  void finish();

private:
  void take_line(std::string_view line);
  void take_lines(std::string_view lines);
  void pass_on_start_of_long_line();

  std::string_view name_;
  Sink on_text_;
  OnCommand on_command_;
  std::string open_line_;
  bool open_line_is_command_ = false;
};

/// Runs all of `text` through a `CommandFilter`.
void filter_commands(const Source& text, std::string_view name, Sink on_text,
                     CommandFilter::OnCommand on_command);

}  // namespace holdfast
