#pragma once

#include <string>
#include <utility>

namespace holdfast {

/// Text that no formatter or stream accepts, so that each use of it shows as a call to `reveal`.
class Secret {
public:
  Secret() = default;
  explicit Secret(std::string text) : text_(std::move(text)) {}

  [[nodiscard]] const std::string& reveal() const { return text_; }
  [[nodiscard]] bool empty() const { return text_.empty(); }

private:
  std::string text_;
};

}  // namespace holdfast
