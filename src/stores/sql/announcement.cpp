#include "stores/sql/announcement.h"

#include <openssl/evp.h>
#include <zlib.h>

#include <memory>

#include "net/digest.h"

namespace holdfast {
namespace {

/// In base64, with its nonce and tag, this stays under the 8,000 bytes that PostgreSQL allows.
constexpr std::size_t most_bytes_announced = 5900;
/// A record is compressed first, or its history would leave no room for waiters. A longer one would not fit.
constexpr std::size_t longest_record_announced = 32'768;
constexpr std::size_t nonce_bytes = 12;
constexpr std::size_t tag_bytes = 16;

enum class Direction { decrypt = 0, encrypt = 1 };

std::string announcement_key(const Version& previous) {
  return hmac_sha256(previous, "holdfast announcement");
}

const unsigned char* as_octets(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

/// Nothing if the result is longer than `most_bytes`, or zlib refuses the input.
template <typename Conversion>
std::optional<std::string> through_zlib(Conversion convert, std::string_view bytes, std::size_t most_bytes) {
  std::string result(most_bytes, '\0');
  auto length = static_cast<uLongf>(result.size());
  if (convert(reinterpret_cast<Bytef*>(result.data()), &length, as_octets(bytes),
              static_cast<uLong>(bytes.size())) != Z_OK)
    return std::nullopt;
  result.resize(length);
  return result;
}

/// It changes `text` in place. Encrypting fills in `tag`, and decrypting checks it.
bool run_aes_gcm(Direction direction, std::string_view key, std::string_view nonce, std::string& text,
                 std::string& tag) {
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context(EVP_CIPHER_CTX_new(),
                                                                                EVP_CIPHER_CTX_free);
  auto* octets = reinterpret_cast<unsigned char*>(text.data());
  const auto pass_tag = [&](int command) {
    return EVP_CIPHER_CTX_ctrl(context.get(), command, tag_bytes, tag.data()) == 1;
  };
  int written = 0;
  return context &&
         EVP_CipherInit_ex(context.get(), EVP_aes_256_gcm(), nullptr, as_octets(key), as_octets(nonce),
                           static_cast<int>(direction)) == 1 &&
         EVP_CipherUpdate(context.get(), octets, &written, octets, static_cast<int>(text.size())) == 1 &&
         (direction == Direction::encrypt || pass_tag(EVP_CTRL_GCM_SET_TAG)) &&
         EVP_CipherFinal_ex(context.get(), octets + written, &written) == 1 &&
         (direction == Direction::decrypt || pass_tag(EVP_CTRL_GCM_GET_TAG));
}

}  // namespace

Version row_version(std::string_view bytes) { return to_hex(sha256(bytes)).substr(0, 32); }

std::string announce(std::string_view bytes, const Version& seen) {
  if (seen.empty() || bytes.size() > longest_record_announced) return "";
  auto text = through_zlib(compress, bytes, most_bytes_announced);
  if (!text) return "";
  const std::string key = announcement_key(seen);
  // Rivals that replace the same version share the key, and their records make their nonces differ.
  const std::string nonce = hmac_sha256(key, bytes).substr(0, nonce_bytes);
  std::string tag(tag_bytes, '\0');
  return run_aes_gcm(Direction::encrypt, key, nonce, *text, tag) ? to_base64(nonce + tag + *text) : "";
}

std::optional<std::string> read_announcement(std::string_view payload, const Version& known) {
  const std::string sealed = from_base64(payload).value_or("");
  if (known.empty() || sealed.size() <= nonce_bytes + tag_bytes) return std::nullopt;
  std::string tag = sealed.substr(nonce_bytes, tag_bytes);
  std::string text = sealed.substr(nonce_bytes + tag_bytes);
  if (!run_aes_gcm(Direction::decrypt, announcement_key(known), sealed.substr(0, nonce_bytes), text, tag))
    return std::nullopt;
  return through_zlib(uncompress, text, longest_record_announced);
}

}  // namespace holdfast
