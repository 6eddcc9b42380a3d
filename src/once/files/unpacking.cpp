#include "once/files/unpacking.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <unordered_map>

#include "once/files/file_writers.h"
#include "once/files/same_files.h"
#include "os/paths.h"
#include "stores/file/store.h"

namespace holdfast {
namespace {

class Unpacker {
public:
  Unpacker(const Source& archive, const SharedPaths& paths, const Unpacking& how, const Runtime& runtime)
      : archive_(archive),
        paths_(paths),
        selection_(paths.selection()),
        how_(how),
        top_(paths.real_directory()),
        finds_(selection_.patterns().size()),
        staging_(top_),
        writers_(staging_, how.pulse, runtime) {
    note_matches(places_[""].position = selection_.top(), {.kind = FileKind::folder});
  }

  Unpacked run() {
    ArchiveReader reader(archive_, how_.pulse, how_.verify);
    while (auto entry = reader.next()) take(reader, std::move(*entry));
    writers_.finish();
    how_.verify();
    make_hard_links();
    const auto is_folder = [&](std::size_t pattern) { return finds_[pattern].has_folder; };
    if (const auto path = selection_.first_beyond(how_.shared, is_folder)) return {0, path};
    staging_.commit();
    if (const auto failed = fit_links_to_targets(links_)) throw staging_.failure(failed->substr(top_.size()));
    return {count_, first_missing_path()};
  }

private:
  struct Place {
    PathSelection::Position position;
    /// One of the paths names this link here, where the archive has a file or a folder.
    std::optional<std::string> link;
  };

  /// What the archive has that a pattern matches directly, and not as its folder. It has an entry for a
  /// folder only if that folder was shared.
  struct Finds {
    bool has_file = false;
    bool has_folder = false;
    std::vector<std::string> links;
  };

  struct HardLink {
    ArchiveEntry entry;
    std::optional<std::string> link_in_the_way;
  };

  Place place_of(const std::string& name, FileKind kind) {
    const std::string folder_name(folder_of(name));
    auto folder = places_.find(folder_name);
    if (folder == places_.end())
      folder = places_.emplace(folder_name, place_of(folder_name, FileKind::folder)).first;
    Place place{
        selection_.step(folder->second.position, std::string(last_part_of(name)), kind == FileKind::folder),
        folder->second.link};
    if (place.link || !place.position.is_root || kind == FileKind::link) return place;
    if (const auto old = facts_of(top_ + name); old && old->kind == FileKind::link) place.link = name;
    return place;
  }

  void take(ArchiveReader& reader, ArchiveEntry entry) {
    if (entry.name == ".") return;
    Place place = place_of(entry.name, entry.kind);
    if (!place.position.is_selected) return;
    note_matches(place.position, entry);
    require_possible_name(entry.name);
    if (is_out_of_bounds(entry)) return;
    ++count_;
    if (entry.earlier_name) {
      hard_links_.push_back({std::move(entry), std::move(place.link)});
    } else if (place.link) {
      if (!is_the_same_as(entry, reader, top_ + entry.name))
        throw link_to_other_files(*place.link, entry.name);
    } else if (entry.kind == FileKind::folder) {
      staging_.add_folder(entry.name, entry.stamp);
    } else if (std::string path = staging_.path_for(entry.name); entry.kind == FileKind::file) {
      writers_.write(reader, std::move(entry), std::move(path));
    } else if (create_link(path, entry.target, entry.stamp)) {
      links_.push_back(top_ + entry.name);
    } else {
      throw errno == EPERM ? link_not_allowed(entry.name) : staging_.failure(entry.name);
    }
  }

  static void require_possible_name(const std::string& name) {
    const auto reason = why_path_cannot_be_held(name);
    if (!reason) return;
    throw Error(Fault::unusable, fmt::format("Could not unpack {}: {}.", quote(name), *reason),
                "Have the script give it another name, or leave it out with a ! line in the paths.");
  }

  [[nodiscard]] bool is_out_of_bounds(const ArchiveEntry& entry) const {
    const std::string path = top_ + entry.name;
    if (paths_.store().is_changed_by_writing(path)) return true;
    if (!is_store_file_name(last_part_of(entry.name))) return false;
    // A folder may have the name of a record, but it must not replace a record that is there.
    std::error_code failure;
    return entry.kind != FileKind::folder || std::filesystem::is_regular_file(path, failure);
  }

  void note_matches(const PathSelection::Position& position, const ArchiveEntry& entry) {
    for (std::size_t pattern = 0; pattern < finds_.size(); ++pattern) {
      if (!selection_.is_match(pattern, position)) continue;
      Finds& finds = finds_[pattern];
      if (entry.kind == FileKind::link) finds.links.push_back(entry.name);
      finds.has_file = finds.has_file || entry.kind == FileKind::file;
      finds.has_folder = finds.has_folder || entry.kind == FileKind::folder;
    }
  }

  [[nodiscard]] std::optional<std::string> first_missing_path() const {
    const auto leads_somewhere = [&](const std::string& name) {
      std::error_code failure;
      return std::filesystem::exists(top_ + name, failure);
    };
    const std::vector<std::string> winners_patterns = how_.shared.texts();
    for (std::size_t index = 0; index < finds_.size(); ++index) {
      const auto& [has_file, has_folder, links] = finds_[index];
      const PathPattern& pattern = selection_.patterns()[index];
      // The winner has judged its own patterns, and may have kept a link to something that is not shared.
      if (pattern.excludes() || (!links.empty() && std::ranges::count(winners_patterns, pattern.text()) > 0))
        continue;
      if (!has_file && !has_folder && std::ranges::none_of(links, leads_somewhere)) return pattern.text();
    }
    return std::nullopt;
  }

  void make_hard_links();

  static Error link_not_allowed(const std::string& name) {
    return {
        Fault::unusable,
        fmt::format("Could not unpack {}: this user or this disk cannot have symbolic links.", quote(name)),
        "On Windows, turn on Developer Mode or run as an administrator. Or leave it out with a ! line in the "
        "paths."};
  }

  static Error link_to_other_files(const std::string& link, const std::string& name) {
    return {Fault::unusable,
            fmt::format("The path {} is a link here, and what it leads to does not have the winner's {}.",
                        quote(link), quote(name)),
            "Holdfast neither replaces such a link nor writes through it. Remove the link first."};
  }

  const Source& archive_;
  const SharedPaths& paths_;
  const PathSelection& selection_;
  const Unpacking& how_;
  std::string top_;
  /// Of folders, by name.
  std::unordered_map<std::string, Place> places_;
  std::vector<Finds> finds_;
  std::vector<HardLink> hard_links_;
  std::vector<std::string> links_;
  std::size_t count_ = 0;
  Staging staging_;
  FileWriters writers_;
};

/// The content is with a file's first name. If that name was not unpacked, the archive is read a second time.
void Unpacker::make_hard_links() {
  std::map<std::string, std::vector<const HardLink*>> without_content;
  const auto link_to = [&](const std::string& content, const ArchiveEntry& entry) {
    if (!link_or_copy(content, staging_.path_for(entry.name), entry.stamp))
      throw staging_.failure(entry.name);
  };
  for (const HardLink& link : hard_links_) {
    how_.pulse();
    const auto staged = link.link_in_the_way ? std::nullopt : staging_.find(*link.entry.earlier_name);
    if (const auto facts = staged ? facts_of(*staged) : std::nullopt;
        facts && facts->kind == FileKind::file) {
      link_to(*staged, link.entry);
    } else {
      without_content[*link.entry.earlier_name].push_back(&link);
    }
  }
  if (without_content.empty()) return;

  ArchiveReader reader(archive_, how_.pulse, how_.verify);
  while (auto entry = reader.next()) {
    if (entry->kind != FileKind::file || entry->earlier_name) continue;
    const auto links = without_content.extract(entry->name);
    if (!links) continue;
    const std::string content = staging_.spare_path();
    writers_.write(reader, std::move(*entry), content);
    writers_.finish();
    for (const HardLink* link : links.mapped()) {
      if (!link->link_in_the_way) {
        link_to(content, link->entry);
      } else if (!have_the_same_content(content, top_ + link->entry.name)) {
        throw link_to_other_files(*link->link_in_the_way, link->entry.name);
      }
    }
  }
  if (without_content.empty()) return;
  throw Error(Fault::unusable,
              fmt::format("The shared files have a hard link to {}, but not that file.",
                          quote(without_content.begin()->first)),
              foreign_archive);
}

}  // namespace

Unpacked unpack_files(const Source& archive, const SharedPaths& paths, const Unpacking& how,
                      const Runtime& runtime) {
  return Unpacker(archive, paths, how, runtime).run();
}

}  // namespace holdfast
