#include "support/distant_url.h"

namespace holdfast::testing {
namespace {

std::size_t start_of_port(const std::string& url) {
  constexpr std::string_view host = "127.0.0.1:";
  const auto at = url.find(host);
  if (at == std::string::npos) throw std::invalid_argument("The URL has no loopback port to relay.");
  return at + host.size();
}

}  // namespace

DistantUrl::DistantUrl(const std::string& near_url, const Link& link)
    : relay_(std::stoi(near_url.substr(start_of_port(near_url))), link), url_(near_url) {
  const auto at = start_of_port(url_);
  url_.replace(at, url_.find_first_not_of("0123456789", at) - at, std::to_string(relay_.port()));
}

}  // namespace holdfast::testing
