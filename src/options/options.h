#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/duration.h"

namespace holdfast {

/// How a front end's users write options, for messages.
struct OptionStyle {
  std::string_view before_name;
  std::string_view after_name;
  /// What each of several lock names is written as.
  std::string_view one_of_several;
};

inline constexpr OptionStyle flag_style{"--", "", "an argument"};
inline constexpr OptionStyle input_style{"`", "`", "a line"};

/// The options that a caller gave, by their names in the option table. A bad value is a usage error.
class Options {
public:
  explicit Options(const OptionStyle& style) : style_(style) {}

  /// A blank value counts as not given. A switch is set to "true".
  void set(const std::string& name, const std::string& value);

  [[nodiscard]] const OptionStyle& style() const { return style_; }

  /// The name as the caller would write it: `--lease` or `` `lease` ``.
  [[nodiscard]] std::string spell(const std::string& name) const;

  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }

  /// The value exactly as it was given.
  [[nodiscard]] std::optional<std::string> verbatim(const std::string& name) const;

  /// The value without the blanks around it.
  [[nodiscard]] std::optional<std::string> text(const std::string& name) const;

  [[nodiscard]] bool is_on(const std::string& name) const;
  [[nodiscard]] std::optional<Duration> duration(const std::string& name,
                                                 BareNumber bare = BareNumber::refused) const;
  [[nodiscard]] std::optional<WallTime> date_and_time(const std::string& name) const;
  [[nodiscard]] std::optional<std::int64_t> integer(const std::string& name, std::int64_t least,
                                                    std::int64_t most) const;

  /// Whether the value is `other` rather than `usual`, which is also the default. Anything else is refused.
  [[nodiscard]] bool chooses(const std::string& name, const std::string& other,
                             const std::string& usual) const;

  void refuse_together(const std::string& first, const std::string& second) const;

private:
  OptionStyle style_;
  std::map<std::string, std::string> values_;
};

}  // namespace holdfast
