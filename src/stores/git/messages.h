// What is said to git's two services, and what they answer: version 2 of the protocol to read, and a push to
// write. These functions do no I/O, and those that read throw `DamagedReply`.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "stores/git/objects.h"

namespace holdfast::git {

/// The server has answered a read with an error in its own words.
struct ReadRefused {
  std::string reason;
};

std::string ask_for_refs(std::string_view prefix, ObjectFormat format);

/// The id of each ref that starts with `prefix`. A server may list others too. Throws `ReadRefused`.
std::map<std::string, ObjectId> read_refs(std::string_view reply, std::string_view prefix,
                                          ObjectFormat format);

std::string ask_for_commit(const ObjectId& id, ObjectFormat format);

/// Throws `ReadRefused`.
std::string read_pack(std::string_view reply);

/// From `info/refs`. Nothing if the server does not speak version 2.
std::optional<ObjectFormat> read_object_format(std::string_view reply);

struct RefUpdate {
  std::string ref;
  ObjectId old_id;
  ObjectId new_id;
};

/// `pack` is empty for a delete.
std::string ask_for_update(const RefUpdate& update, std::string_view pack, ObjectFormat format);

struct PushReport {
  enum class Verdict {
    applied,
    /// The ref did not have the old id.
    lost_race,
    /// A hook, a rule or a setting of the server stands in the way.
    forbidden,
    /// The server failed, or gave no report. Only a look at the ref can tell what came of it.
    failed,
    /// The same, except that these may be an unknown host's words for a lost race.
    unclear,
  };

  Verdict verdict;
  /// The server's words, if it refused.
  std::string reason;
};

PushReport read_push_report(std::string_view reply, std::string_view ref);

}  // namespace holdfast::git
