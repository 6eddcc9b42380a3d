// Git's objects, and the pack in which they travel. These functions do no I/O.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast::git {

/// The hash by which a repository names its objects.
enum class ObjectFormat { sha1, sha256 };

/// In lower-case hex. An empty one stands for a ref that does not exist.
using ObjectId = std::string;

/// What stands for that on the wire.
ObjectId zero_id(ObjectFormat format);
bool is_object_id(std::string_view text, ObjectFormat format);

/// The numbers are those in a pack.
enum class ObjectType : unsigned { commit = 1, tree = 2, blob = 3 };

struct Object {
  ObjectType type;
  std::string body;

  /// The id as raw bytes, which is how a tree has it.
  [[nodiscard]] std::string hash(ObjectFormat format) const;
  [[nodiscard]] ObjectId id(ObjectFormat format) const;

  bool operator==(const Object&) const = default;
};

std::string encode_pack(const std::vector<Object>& objects, ObjectFormat format);

struct PackLimits {
  std::size_t objects;
  /// Of each object, once it is inflated.
  std::size_t bytes;
};

/// Nothing if the pack is beyond `limits`, or holds a tag or a delta. Throws `DamagedReply`.
std::optional<std::vector<Object>> decode_pack(std::string_view pack, ObjectFormat format, PackLimits limits);

}  // namespace holdfast::git
