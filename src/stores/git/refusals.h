// What a git server's refusals mean, and what to do about each.
#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "net/http.h"
#include "stores/git/logins.h"

namespace holdfast::git {

/// Who asked what of whom.
struct Asking {
  const Repository& repository;
  Login login;
  bool is_push;

  /// The server's own words in brackets, after a space, fit to be shown. Empty if there are none.
  [[nodiscard]] std::string aside(std::string_view words) const;
};

bool is_rate_limit(const HttpReply& reply);
Error rate_limited(const Repository& repository, Duration wait);

/// For a reply that is not git's: a failure, a redirect that is not to be followed, or a web page.
Error http_refusal(const Asking& asking, const HttpReply& reply, const std::optional<HttpUrl>& redirect);

Error forbidden_push(const Asking& asking, const std::string& ref, std::string_view reason);

}  // namespace holdfast::git
