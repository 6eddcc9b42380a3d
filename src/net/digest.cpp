#include "net/digest.h"

#include <fmt/core.h>
#include <openssl/evp.h>

#include <array>

#include "base/error.h"

namespace holdfast {
namespace {

using DigestBuffer = std::array<unsigned char, EVP_MAX_MD_SIZE>;

const unsigned char* as_unsigned(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

Error missing_algorithm(std::string_view algorithm) {
  return {Fault::unusable, fmt::format("OpenSSL could not compute {}.", algorithm),
          "Check the providers in OpenSSL's configuration (OPENSSL_CONF)."};
}

std::string digest(const char* algorithm, const char* properties, std::string_view bytes) {
  DigestBuffer sum{};
  std::size_t size = 0;
  if (EVP_Q_digest(nullptr, algorithm, properties, bytes.data(), bytes.size(), sum.data(), &size) != 1)
    throw missing_algorithm(algorithm);
  return {sum.begin(), sum.begin() + size};
}

}  // namespace

std::string sha256(std::string_view bytes) { return digest("SHA256", nullptr, bytes); }

// Only ever a checksum, so it need not come from a FIPS provider.
std::string md5(std::string_view bytes) { return digest("MD5", "-fips", bytes); }

std::string hmac_sha256(std::string_view key, std::string_view bytes) {
  DigestBuffer sum{};
  std::size_t size = 0;
  if (EVP_Q_mac(nullptr, "HMAC", nullptr, "SHA256", nullptr, key.data(), key.size(), as_unsigned(bytes),
                bytes.size(), sum.data(), sum.size(), &size) == nullptr)
    throw missing_algorithm("HMAC-SHA256");
  return {sum.begin(), sum.begin() + size};
}

std::string to_hex(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return text;
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), as_unsigned(bytes),
                  static_cast<int>(bytes.size()));
  return text;
}

}  // namespace holdfast
