#include "stores/git/record_commit.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "net/digest.h"
#include "stores/git/packets.h"

namespace holdfast::git {
namespace {

constexpr std::size_t longest_slug = 40;
constexpr std::string_view start_of_message = "\n\nSerial ";
constexpr std::size_t objects_of_a_record = 3;

std::string slug_of(std::string_view name) {
  std::string slug;
  for (const char letter : to_lower(name)) {
    const bool is_plain = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
    if (is_plain || (!slug.empty() && slug.back() != '-')) slug += is_plain ? letter : '-';
  }
  slug.resize(std::min(slug.size(), longest_slug));
  return slug.empty() || slug.back() == '-' ? slug : slug + '-';
}

Object tree_with(const Object& blob, ObjectFormat format) {
  return {ObjectType::tree, fmt::format("100644 record.json{}{}", '\0', blob.hash(format))};
}

/// Zero if the commit has none.
std::int64_t serial_in(std::string_view commit) {
  const auto start = commit.find(start_of_message);
  if (start == commit.npos) return 0;
  const auto serial = parse_integer(trim(commit.substr(start + start_of_message.size()))).value_or(0);
  return serial > 0 && serial <= limits::whole_number ? serial : 0;
}

}  // namespace

std::string_view ref_folder(RecordKind kind) {
  return kind == RecordKind::lock ? "refs/holdfast/locks/" : "refs/holdfast/results/";
}

std::string ref_of(const RecordId& id) {
  return fmt::format("{}{}{}", ref_folder(id.kind), slug_of(id.name), to_hex(sha256(id.name)));
}

std::vector<Object> objects_of(const RecordCommit& record, WallTime now, ObjectFormat format) {
  const Object blob{ObjectType::blob, record.bytes};
  const Object tree = tree_with(blob, format);
  const auto seconds = std::chrono::floor<std::chrono::seconds>(now).time_since_epoch().count();
  const Object commit{
      ObjectType::commit,
      fmt::format("tree {0}\nauthor {1} {2} +0000\ncommitter {1} {2} +0000{3}{4}\n", tree.id(format),
                  "Holdfast <holdfast@holdfast.invalid>", seconds, start_of_message, record.serial)};
  return {commit, tree, blob};
}

RecordCommit unpack_record(std::string_view pack, const ObjectId& id, ObjectFormat format) {
  auto objects = decode_pack(pack, format, {.objects = objects_of_a_record, .bytes = largest_record});
  if (!objects) return {};
  const auto commit =
      std::ranges::find(*objects, id, [&](const Object& object) { return object.id(format); });
  if (commit == objects->end()) throw DamagedReply("it lacks the commit that was asked for");
  const std::int64_t serial = commit->type == ObjectType::commit ? serial_in(commit->body) : 0;
  if (serial == 0) return {};

  const auto blob = std::ranges::find(*objects, ObjectType::blob, &Object::type);
  if (blob == objects->end() ||
      !commit->body.starts_with("tree " + tree_with(*blob, format).id(format) + "\n"))
    throw DamagedReply("its file is not the one that its commit names");
  return {serial, std::move(blob->body)};
}

}  // namespace holdfast::git
