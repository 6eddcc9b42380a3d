#pragma once

#include <string>
#include <string_view>

namespace holdfast {

// Digests are raw bytes.
std::string sha256(std::string_view bytes);
std::string md5(std::string_view bytes);
std::string hmac_sha256(std::string_view key, std::string_view bytes);

/// In lower case.
std::string to_hex(std::string_view bytes);
std::string to_base64(std::string_view bytes);

}  // namespace holdfast
