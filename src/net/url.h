#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace holdfast {

/// Names and values, not escaped.
using QueryParameters = std::vector<std::pair<std::string, std::string>>;

struct HttpUrl {
  /// "http" or "https".
  std::string scheme;
  /// As in a Host header: with the port, unless that is the scheme's default.
  std::string host;
  /// Both as on the wire. The path starts with a slash.
  std::string path;
  std::string query;

  [[nodiscard]] std::string origin() const { return scheme + "://" + host; }
  /// Without the port. An IPv6 address keeps its brackets.
  [[nodiscard]] std::string host_name() const {
    return host.ends_with(']') ? host : host.substr(0, host.rfind(':'));
  }
};

/// Nothing for another scheme, or for a URL with a user name or password.
std::optional<HttpUrl> parse_http_url(const std::string& text);

/// Percent-escapes all but letters, digits and `-._~`.
std::string url_escape(std::string_view text);

/// The same, but slashes stay.
std::string url_escape_path(std::string_view path);

std::string url_unescape(std::string_view text);

std::string format_query(const QueryParameters& parameters);

/// A parameter with no `=` has an empty value.
QueryParameters parse_query(std::string_view query);

/// For messages: without whatever could be a password or a signed query, even if `text` is no URL at all.
std::string redact_url(std::string_view text);

}  // namespace holdfast
