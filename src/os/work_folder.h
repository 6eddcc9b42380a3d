#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace holdfast {

/// A private folder that is removed with this object. If its process is killed, the next one that makes a
/// work folder beside it removes it.
class WorkFolder {
public:
  /// Returns null on failure, and leaves the reason in `errno`.
  static std::unique_ptr<WorkFolder> create_in(const std::string& parent);

  static bool has_such_a_name(std::string_view name);

  virtual ~WorkFolder() = default;

  [[nodiscard]] virtual const std::string& path() const = 0;
};

}  // namespace holdfast
