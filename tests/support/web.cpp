#include "support/web.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <memory>

#include "support/dummy_keys.h"
#include "support/eventually.h"
#include "support/text.h"

namespace holdfast::testing {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;
using CurlList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

size_t append_received(char* data, size_t, size_t size, void* text) {
  static_cast<std::string*>(text)->append(data, size);
  return size;
}

CurlList header_list(WebHeaders headers, bool will_be_signed) {
  // An empty value stops libcurl from adding its own, but it would sign the absent header.
  if (!will_be_signed) headers.insert({{"accept", ""}, {"content-type", ""}, {"expect", ""}});
  curl_slist* list = nullptr;
  for (const auto& [name, value] : headers)
    list = curl_slist_append(list, fmt::format("{}:{}", name, value).c_str());
  return {list, curl_slist_free_all};
}

void set_method_and_body(CURL* curl, const WebRequest& request) {
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  if (request.method == "HEAD") curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
  if (request.method != "PUT" && request.method != "POST" && request.body.empty()) return;
  curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.data());
}

void sign_with_dummy_keys(CURL* curl, const std::string& service) {
  curl_easy_setopt(curl, CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:{}", dummy_region, service).c_str());
  curl_easy_setopt(curl, CURLOPT_USERNAME, dummy_access_key);
  curl_easy_setopt(curl, CURLOPT_PASSWORD, dummy_secret_key);
}

}  // namespace

std::string WebRequest::path() const { return web_unescape(target.substr(0, target.find('?'))); }

std::string WebRequest::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

std::string WebRequest::query(const std::string& name) const {
  const auto mark = target.find('?');
  if (mark == std::string::npos) return "";
  for (const auto& pair : split(target.substr(mark + 1), '&')) {
    if (pair.starts_with(name + "=")) return web_unescape(pair.substr(name.size() + 1));
  }
  return "";
}

WebReply send_web_request(const std::string& origin, const WebRequest& request,
                          const std::string& aws_service) {
  [[maybe_unused]] static const auto initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(), curl_easy_cleanup);
  CURL* curl = handle.get();
  const auto headers = header_list(request.headers, !aws_service.empty());
  WebReply reply;
  std::string head;
  curl_easy_setopt(curl, CURLOPT_URL, (origin + request.target).c_str());
  curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_PROXY, "");
  // Every server is the test's own, on loopback, with a certificate that the test has just made.
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, 0L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(patience.count()));
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append_received);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply.body);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &head);
  set_method_and_body(curl, request);
  if (!aws_service.empty()) sign_with_dummy_keys(curl, aws_service);
  if (curl_easy_perform(curl) != CURLE_OK) return no_reply();

  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  reply.status = static_cast<int>(status);
  for (const auto& line : split(head, '\n')) add_header_line(reply.headers, line);
  return reply;
}

std::string web_escape(std::string_view text) {
  if (text.empty()) return "";
  return CurlText(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free).get();
}

std::string web_unescape(std::string_view text) {
  if (text.empty()) return "";
  int size = 0;
  const CurlText plain(curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &size),
                       curl_free);
  return {plain.get(), static_cast<size_t>(size)};
}

void add_header_line(WebHeaders& headers, std::string_view line) {
  const auto colon = line.find(':');
  if (colon != std::string_view::npos)
    headers[to_lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
}

}  // namespace holdfast::testing
