#pragma once

#include <string_view>

namespace holdfast {

/// Messages may hold other people's text, so each implementation makes them safe for where it prints.
class Log {
public:
  enum class Level { debug, info, warning, error };

  virtual ~Log() = default;

  virtual void write(Level level, std::string_view message) = 0;

  /// Whether debug messages are shown, for callers that would otherwise build them for nothing.
  [[nodiscard]] virtual bool verbose() const = 0;

  void debug(std::string_view message) {
    if (verbose()) write(Level::debug, message);
  }
  void info(std::string_view message) { write(Level::info, message); }
  void warning(std::string_view message) { write(Level::warning, message); }
  void error(std::string_view message) { write(Level::error, message); }
};

}  // namespace holdfast
