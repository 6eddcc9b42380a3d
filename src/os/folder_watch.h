#pragma once

#include <memory>
#include <string>

#include "base/event.h"

namespace holdfast {

/// Tells when files are renamed into one folder or removed from it.
class FolderWatch {
public:
  /// Returns null if the folder does not exist, or the system has no watches left.
  static std::unique_ptr<FolderWatch> open(const std::string& path);

  virtual ~FolderWatch() = default;

  /// An event that is set when that file changes, and stays set until `reset`. It also starts out set, since
  /// the file may have changed before it was watched. The event must not outlive this object.
  virtual std::unique_ptr<Event> changes_to(const std::string& name) = 0;
  virtual void reset(const std::string& name) = 0;
};

}  // namespace holdfast
