#include "once/files/file_walk.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "base/text.h"
#include "os/system.h"
#include "os/work_folder.h"
#include "stores/file/store.h"

namespace holdfast {
namespace {

namespace fs = std::filesystem;

using Position = PathSelection::Position;

class FileWalk {
public:
  FileWalk(const SharedPaths& paths, const WalkListener& listener)
      : paths_(paths),
        listener_(listener),
        top_(paths.real_directory()),
        selection_(paths.selection()),
        has_matched_(selection_.patterns().size()) {
    selection_.take_literally_if([&](const std::string& text) { return facts_of(top_ + text).has_value(); });
  }

  void run() {
    const Position top = selection_.top();
    note_matches(top);
    walk_folder({.source = top_, .position = top});
    for (std::size_t index = 0; index < has_matched_.size(); ++index) {
      const PathPattern& pattern = selection_.patterns()[index];
      if (has_matched_[index] || pattern.excludes()) continue;
      throw Error(Fault::usage,
                  fmt::format("The script left nothing at the path {} in {}.", quote(pattern.text()),
                              quote(paths_.directory())),
                  "Check its spelling, and write one path a line.");
    }
  }

private:
  struct Folder {
    /// These two end in a slash, except that the working directory has an empty `name`.
    std::string name;
    std::string source;
    Position position;
    /// It stands in for a link that a path names, or lies in a folder that does.
    bool is_behind_named_link = false;
    /// A link on the way to it that is not itself selected.
    std::optional<std::string> crossed_link;
  };

  void walk_folder(const Folder& folder) {
    // A folder that is only searched, such as a container's data, must not undo a success.
    const auto is_closed_to_search = [&] { return errno == EACCES && !folder.position.is_selected; };
    auto names = names_in(folder.source);
    if (!names && !is_closed_to_search())
      throw unreadable_shared_file(folder.name.empty() ? "." : folder.name);
    if (!names) {
      if (selection_.needs_listing(folder.position)) listener_.on_skipped(folder.name);
      names = selection_.names_spelt_out_in(folder.position);
    }
    std::ranges::sort(*names);
    for (const std::string& name : *names) {
      if (WorkFolder::has_such_a_name(name) || !selection_.concerns(folder.position, name)) continue;
      const auto facts = facts_of(folder.source + name);
      if (!facts && (errno == ENOENT || is_closed_to_search())) continue;
      if (!facts) throw unreadable_shared_file(folder.name + name);
      if (facts->kind == FileKind::folder || !is_store_file_name(name))
        take(folder, name, {folder.name + name, folder.source + name, *facts});
    }
  }

  void take(const Folder& parent, const std::string& name, SharedEntry entry) {
    const bool is_link = entry.facts.kind == FileKind::link;
    std::error_code failure;
    const bool is_folder =
        is_link ? fs::is_directory(entry.source, failure) : entry.facts.kind == FileKind::folder;
    // Other jobs cannot tell where a link in a shared folder leads, so to a pattern it is no folder.
    const bool counts_as_folder = is_folder && !(is_link && parent.position.is_selected);
    Folder inside{.position = selection_.step(parent.position, name, counts_as_folder, is_link),
                  .is_behind_named_link = parent.is_behind_named_link,
                  .crossed_link = parent.crossed_link};
    const Position& position = inside.position;
    if (position.is_selected && parent.crossed_link)
      throw leads_through_link(entry.name, *parent.crossed_link);
    if (is_link && position.is_root && !can_stay_a_link(entry, position, parent, name)) {
      follow_link(entry, position.is_named);
      inside.is_behind_named_link = true;
    }
    if (paths_.store().holds(entry.source)) return;
    // Nix's folders are read-only. A copy with that mode could not be removed.
    constexpr unsigned owner_may_write = 0200;
    if (inside.is_behind_named_link && entry.facts.kind == FileKind::folder)
      entry.facts.stamp.mode |= owner_may_write;
    if (position.is_selected) report(entry, position);

    const bool stays_a_link = entry.facts.kind == FileKind::link;
    if (!is_folder || (stays_a_link && position.is_selected) || !selection_.may_select_below(position))
      return;
    inside.name = entry.name + '/';
    inside.source = entry.source + '/';
    if (stays_a_link && !inside.crossed_link) inside.crossed_link = entry.name;
    walk_folder(inside);
  }

  void report(const SharedEntry& entry, const Position& position) {
    if (entry.facts.kind == FileKind::other) return listener_.on_skipped(entry.name);
    note_matches(position);
    listener_.on_entry(entry);
  }

  void note_matches(const Position& position) {
    for (std::size_t index = 0; index < has_matched_.size(); ++index) {
      if (selection_.is_match(index, position)) has_matched_[index] = true;
    }
  }

  [[nodiscard]] bool can_stay_a_link(const SharedEntry& link, const Position& position, const Folder& parent,
                                     const std::string& name) const {
    return !position.is_named && selection_.step(parent.position, name, false).is_selected &&
           leads_to_a_matched_file(link);
  }

  /// The pattern lib/* matches both libz.so and the libz.so.1 that it leads to, so that link can stay one. So
  /// does a link to an excluded file, whose content must not be shared.
  [[nodiscard]] bool leads_to_a_matched_file(const SharedEntry& link) const {
    const auto written = link_target(link.source, top_);
    const fs::path target = (fs::path(link.name).parent_path() / written.value_or("")).lexically_normal();
    if (!written || target.has_root_path() || *target.begin() == "..") return false;
    Position position = selection_.top();
    std::string path = top_;
    bool is_in_folder = true;
    for (const std::string& name : split_list(target.generic_string(), "/")) {
      const auto facts = facts_of(path.append(name));
      if (!facts || !is_in_folder) return false;
      is_in_folder = facts->kind == FileKind::folder;
      position = selection_.step(position, name, is_in_folder);
      path += '/';
    }
    return position.decider.has_value();
  }

  /// In another job the link would lead nowhere, so what it leads to is shared under the link's name.
  void follow_link(SharedEntry& entry, bool is_named) const {
    std::error_code failure;
    entry.source = fs::canonical(entry.source, failure).generic_string();
    const auto facts = facts_of(entry.source);
    if (failure || !facts) {
      throw Error(Fault::usage, fmt::format("The path {} is a link that leads nowhere.", quote(entry.name)),
                  "Have the script make what it points to, or leave it out of the paths.");
    }
    if (is_named && paths_.store().holds(entry.source)) throw path_in_store(entry.name);
    entry.facts = *facts;
  }

  /// Other jobs would refuse to unpack it.
  static Error leads_through_link(const std::string& name, const std::string& link) {
    return {Fault::usage, fmt::format("The path {} leads through the link {}.", quote(name), quote(link)),
            "Share the link itself, which gives the files that it leads to, or copy them to a real folder."};
  }

  const SharedPaths& paths_;
  const WalkListener& listener_;
  std::string top_;
  PathSelection selection_;
  std::vector<bool> has_matched_;
};

}  // namespace

void walk_shared_files(const SharedPaths& paths, const WalkListener& listener) {
  FileWalk(paths, listener).run();
}

Error unreadable_shared_file(const std::string& name) {
  return system_failure(Fault::usage, fmt::format("read {} to share it", quote(name)),
                        "Make it readable to this user, or leave it out with a ! line.");
}

}  // namespace holdfast
