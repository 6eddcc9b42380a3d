// Files with all that an archive keeps of them. The standard library cannot tell hard links or holes, and
// follows links when it sets a time. Nothing here follows a link at the end of a path.
//
// A function that fails leaves the reason in `errno`.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace holdfast {

enum class FileKind { file, folder, link, other };

struct FileStamp {
  unsigned mode = 0;
  /// When it was last changed, since the epoch.
  std::int64_t seconds = 0;
  long nanoseconds = 0;
};

/// It is the same for all names of one file.
using FileIdentity = std::pair<std::uint64_t, std::uint64_t>;

struct FileFacts {
  FileKind kind;
  FileStamp stamp;
  std::uint64_t size;
  bool may_have_holes;
  /// It is set only if the file has other names.
  std::optional<FileIdentity> identity;
};

std::optional<FileFacts> facts_of(const std::string& path);

/// In any order, and without `.` and `..`.
std::optional<std::vector<std::string>> names_in(const std::string& folder);

/// What a link says that it leads to. A junction, which Windows has, can only have a full path. If that lies
/// in the folder `top`, it is given as a relative one, which means the same in another copy of the folder.
std::optional<std::string> link_target(const std::string& path, const std::string& top = {});

class NewFile {
public:
  /// Returns null on failure, which includes finding that `path` exists.
  static std::unique_ptr<NewFile> create(const std::string& path);

  virtual ~NewFile() = default;

  /// What is never written is a hole.
  [[nodiscard]] virtual bool write(std::uint64_t offset, std::string_view bytes) = 0;

  /// Also closes it.
  [[nodiscard]] virtual bool finish(std::uint64_t size, const FileStamp& stamp) = 0;
};

/// The user's mask applies to `mode`.
[[nodiscard]] bool create_folder(const std::string& path, unsigned mode);
[[nodiscard]] bool create_link(const std::string& path, const std::string& target, const FileStamp& stamp);
bool stamp_folder(const std::string& path, const FileStamp& stamp);

/// For links from `create_link`, once they and their targets are in place. Windows has one kind of link for
/// files and another for folders, and only then is it known which is needed. Gives the path at which it
/// failed, if any.
[[nodiscard]] std::optional<std::string> fit_links_to_targets(const std::vector<std::string>& paths);

/// In one step, and in place of a file or a link that is there.
[[nodiscard]] bool move_file(const std::string& from, const std::string& to);

/// Whether files for `other` can be made in `folder`. The two must be on one mount, so that a move takes one
/// step, and must give new files the same group.
bool can_stand_in_for(const std::string& folder, const std::string& other);

}  // namespace holdfast
