#include "stores/git/objects.h"

#include <fmt/core.h>
#include <zlib.h>

#include <array>
#include <cstdint>
#include <new>

#include "net/digest.h"
#include "stores/git/packets.h"

namespace holdfast::git {
namespace {

using namespace std::string_view_literals;

/// The signature and the version. The number of objects follows, in four bytes with the highest first.
constexpr std::string_view start_of_pack = "PACK\0\0\0\2"sv;
constexpr std::size_t count_bytes = 4;

// An object starts with its type in bits 4 to 6, and its size: four bits of it, and then seven in each
// further byte, with the lowest first. The top bit of a byte says that another follows.
constexpr unsigned another_follows = 0x80;
constexpr unsigned first_size_bits = 4;
constexpr unsigned later_size_bits = 7;

std::size_t hash_bytes(ObjectFormat format) { return format == ObjectFormat::sha1 ? 20 : 32; }

std::string hash_of(std::string_view bytes, ObjectFormat format) {
  return format == ObjectFormat::sha1 ? sha1(bytes) : sha256(bytes);
}

std::string encode_object_header(const Object& object) {
  std::size_t size = object.body.size();
  std::string header(
      1, static_cast<char>(static_cast<unsigned>(object.type) << first_size_bits | (size & 0x0fU)));
  for (size >>= first_size_bits; size != 0; size >>= later_size_bits) {
    header.back() = static_cast<char>(header.back() | another_follows);
    header += static_cast<char>(size & 0x7fU);
  }
  return header;
}

std::string deflated(std::string_view bytes) {
  uLongf size = compressBound(static_cast<uLong>(bytes.size()));
  std::string stream(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(stream.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
               static_cast<uLong>(bytes.size())) != Z_OK)
    throw std::bad_alloc();
  stream.resize(size);
  return stream;
}

unsigned take_byte(std::string_view& bytes) {
  if (bytes.empty()) throw DamagedReply("its pack is cut short");
  const auto byte = static_cast<unsigned char>(bytes.front());
  bytes.remove_prefix(1);
  return byte;
}

/// It stops at the size that was announced, however far the stream would inflate.
std::string take_inflated(std::string_view& bytes, std::size_t size) {
  std::string body(size + 1, '\0');
  auto written = static_cast<uLongf>(body.size());
  auto consumed = static_cast<uLong>(bytes.size());
  if (uncompress2(reinterpret_cast<Bytef*>(body.data()), &written,
                  reinterpret_cast<const Bytef*>(bytes.data()), &consumed) != Z_OK ||
      written != size)
    throw DamagedReply("an object in it does not inflate to its size");
  bytes.remove_prefix(consumed);
  body.resize(size);
  return body;
}

std::optional<Object> take_object(std::string_view& bytes, std::size_t most_bytes) {
  unsigned byte = take_byte(bytes);
  const auto type = static_cast<ObjectType>(byte >> first_size_bits & 7U);
  std::uint64_t size = byte & 0x0fU;
  for (unsigned shift = first_size_bits; (byte & another_follows) != 0; shift += later_size_bits) {
    if (shift + later_size_bits > 64) return std::nullopt;
    byte = take_byte(bytes);
    size |= std::uint64_t{byte & 0x7fU} << shift;
  }
  if (type < ObjectType::commit || type > ObjectType::blob || size > most_bytes) return std::nullopt;
  return Object{type, take_inflated(bytes, size)};
}

}  // namespace

ObjectId zero_id(ObjectFormat format) {
  ObjectId id(2 * hash_bytes(format), '0');
  return id;
}

bool is_object_id(std::string_view text, ObjectFormat format) {
  return text.size() == 2 * hash_bytes(format) && text.find_first_not_of("0123456789abcdef") == text.npos;
}

std::string Object::hash(ObjectFormat format) const {
  constexpr std::array names{"", "commit", "tree", "blob"};
  return hash_of(fmt::format("{} {}{}{}", names.at(static_cast<unsigned>(type)), body.size(), '\0', body),
                 format);
}

ObjectId Object::id(ObjectFormat format) const { return to_hex(hash(format)); }

std::string encode_pack(const std::vector<Object>& objects, ObjectFormat format) {
  std::string pack(start_of_pack);
  for (std::size_t left = count_bytes; left-- > 0;) pack += static_cast<char>(objects.size() >> (8 * left));
  for (const Object& object : objects) pack += encode_object_header(object) + deflated(object.body);
  return pack + hash_of(pack, format);
}

std::optional<std::vector<Object>> decode_pack(std::string_view pack, ObjectFormat format,
                                               PackLimits limits) {
  if (!pack.starts_with(start_of_pack) || pack.size() < start_of_pack.size() + hash_bytes(format))
    throw DamagedReply("it holds no pack");
  std::string_view bytes = pack.substr(0, pack.size() - hash_bytes(format));
  if (!pack.ends_with(hash_of(bytes, format))) throw DamagedReply("its pack does not match its checksum");
  bytes.remove_prefix(start_of_pack.size());
  std::size_t count = 0;
  for (std::size_t taken = 0; taken < count_bytes; ++taken) count = count << 8U | take_byte(bytes);
  if (count > limits.objects) return std::nullopt;

  std::vector<Object> objects;
  while (objects.size() < count) {
    auto object = take_object(bytes, limits.bytes);
    if (!object) return std::nullopt;
    objects.push_back(std::move(*object));
  }
  if (!bytes.empty()) throw DamagedReply("its pack has more than its objects");
  return objects;
}

}  // namespace holdfast::git
