// HTTP as the tests see it. It shares no code with src/net, so that the two cannot share a mistake.
#pragma once

#include <chrono>
#include <map>
#include <string>
#include <string_view>

namespace holdfast::testing {

/// Received names are in lower case.
using WebHeaders = std::map<std::string, std::string>;

struct WebRequest {
  std::string method = "GET";
  /// Path and query, as on the wire.
  std::string target = "/";
  WebHeaders headers;
  std::string body;
  /// Which of a stand-in's connections it came on, from 1.
  int connection = 0;

  /// Decoded, without the query.
  std::string path() const;
  /// Both are empty when absent. `name` is in lower case for a header.
  std::string header(const std::string& name) const;
  std::string query(const std::string& name) const;
};

struct WebReply {
  /// 0 is no reply at all: the connection was closed, or never made.
  int status = 200;
  std::string body;
  WebHeaders headers;
  /// How long a stand-in holds the reply back.
  std::chrono::milliseconds delay{};
};

inline WebReply no_reply() { return {.status = 0}; }

/// `origin` is such as http://127.0.0.1:9000. With `aws_service`, libcurl signs it with the dummy keys.
WebReply send_web_request(const std::string& origin, const WebRequest& request,
                          const std::string& aws_service = "");

std::string web_escape(std::string_view text);
std::string web_unescape(std::string_view text);

/// Adds a "Name: value" line. Any other line is ignored.
void add_header_line(WebHeaders& headers, std::string_view line);

}  // namespace holdfast::testing
