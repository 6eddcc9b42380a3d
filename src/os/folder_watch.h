#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/clock.h"
#include "os/posix/descriptor.h"

namespace holdfast {

/// Tells when files are renamed into one folder or removed from it.
class FolderWatch {
public:
  /// Null if the folder does not exist, or the system has no watches left.
  static std::unique_ptr<FolderWatch> open(const std::string& path);

  explicit FolderWatch(Descriptor notifications) : notifications_(std::move(notifications)) {}

  /// Set from each change of that file until `reset`. It also starts set, since earlier changes went unseen.
  /// It must not outlive this object.
  std::unique_ptr<Event> changes_to(const std::string& name);
  void reset(const std::string& name);

private:
  class FileChanged;

  void drain();

  Descriptor notifications_;
  std::map<std::string, bool> changed_;
};

}  // namespace holdfast
