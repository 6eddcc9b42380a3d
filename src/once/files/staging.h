#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/error.h"
#include "os/file_tree.h"
#include "os/work_folder.h"

namespace holdfast {

/// Keeps unpacked files out of sight until all of them are whole, and then moves them into place. Nothing
/// that is there changes before that, and afterwards each name stands for either the old file or the new one.
///
/// Files wait in a work folder in the working directory. Another disk that is mounted below it gets a work
/// folder of its own, since a file cannot be moved from one disk to another in one step. So does a folder
/// that gives new files another group.
class Staging {
public:
  /// `directory` leads through no link, and has a final slash. Names are relative to it.
  explicit Staging(std::string directory);

  void add_folder(const std::string& name, const FileStamp& stamp);

  /// Where to create the file or link `name`. Throws if something is in its way that must not be replaced.
  std::string path_for(const std::string& name);

  /// The path that `path_for` gives, but it makes no folder and checks nothing.
  [[nodiscard]] std::optional<std::string> find(const std::string& name) const;

  /// A new path for a file that is not to be moved into place.
  std::string spare_path();

  void commit();

  /// For the reason in `errno`. Any task may call this.
  [[nodiscard]] Error failure(const std::string& name) const;

private:
  struct Folder {
    /// Where its contents wait, with a final slash. It is empty if no work folder could be made.
    std::string staged;
    int reason_for_none = 0;
    /// It was there before, so its contents may meet old files.
    bool is_there = false;
    /// It is set if the archive has the folder, and not only something in it.
    std::optional<FileStamp> stamp;
  };

  Folder& folder_at(const std::string& name, const std::optional<FileStamp>& stamp);
  Folder with_work_folder(const std::string& name);
  Folder& writable_parent_of(const std::string& name);
  void move_contents(const std::string& staged, const std::string& folder);
  void move_into_place(const std::string& staged, const std::string& name);

  std::string directory_;
  /// By name, which is empty for the working directory. Each comes before those in it.
  std::map<std::string, Folder, std::less<>> folders_;
  /// By the name of the folder that each is in.
  std::map<std::string, std::unique_ptr<WorkFolder>> work_folders_;
  std::size_t spares_ = 0;
};

/// It is empty for a name in the working directory.
std::string_view folder_of(std::string_view name);
std::string_view last_part_of(std::string_view name);

}  // namespace holdfast
