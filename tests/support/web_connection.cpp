#include "support/web_connection.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <array>
#include <ctime>

#include "support/text.h"

namespace holdfast::testing {
namespace {

std::string date_header_now() {
  const auto now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 40> text{};
  std::strftime(text.data(), text.size(), "%a, %d %b %Y %H:%M:%S GMT", gmtime_r(&now, &parts));
  return text.data();
}

}  // namespace

std::optional<WebRequest> WebConnection::receive() {
  try {
    const auto words = split(take_line(), ' ');
    if (words.size() != 3) return std::nullopt;
    WebRequest request{.method = words[0], .target = words[1]};
    for (auto line = take_line(); !line.empty(); line = take_line()) add_header_line(request.headers, line);
    if (to_lower(request.header("expect")) == "100-continue") transmit("HTTP/1.1 100 Continue\r\n\r\n");
    request.body = take_body(request);
    return request;
  } catch (const Ended&) {
    return std::nullopt;
  }
}

void WebConnection::reply(const WebRequest& request, const WebReply& reply) {
  WebHeaders headers{{"date", date_header_now()}, {"content-length", std::to_string(reply.body.size())}};
  for (const auto& [name, value] : reply.headers) headers[to_lower(name)] = value;
  auto bytes = fmt::format("HTTP/1.1 {} Status\r\n", reply.status);
  for (const auto& [name, value] : headers) bytes += fmt::format("{}: {}\r\n", name, value);
  bytes += "\r\n";
  if (request.method != "HEAD") bytes += reply.body;
  transmit(bytes);
  if (headers["connection"] == "close") hang_up();
}

void WebConnection::hang_up() { shutdown(socket_.get(), SHUT_RDWR); }

void WebConnection::fill() {
  std::array<char, 16384> buffer{};
  const auto size = recv(socket_.get(), buffer.data(), buffer.size(), 0);
  if (size < 0 && errno == EINTR) return;
  if (size <= 0) throw Ended{};
  unread_.append(buffer.data(), static_cast<size_t>(size));
}

std::string WebConnection::take(size_t size) {
  while (unread_.size() < size) fill();
  auto taken = unread_.substr(0, size);
  unread_.erase(0, size);
  return taken;
}

std::string WebConnection::take_line() {
  while (!contains(unread_, "\n")) fill();
  return trim(take(unread_.find('\n') + 1));
}

std::string WebConnection::take_body(const WebRequest& request) {
  if (request.header("transfer-encoding") != "chunked") {
    return take(std::stoul("0" + request.header("content-length")));
  }
  std::string body;
  for (size_t size = 1; size > 0; take_line()) {
    size = std::stoul(take_line(), nullptr, 16);
    body += take(size);
  }
  return body;
}

void WebConnection::transmit(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto sent = send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0) return;  // The client has gone, which the next receive reports.
    bytes.remove_prefix(static_cast<size_t>(sent));
  }
}

}  // namespace holdfast::testing
