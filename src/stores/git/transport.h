#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <string>

#include "net/http.h"
#include "stores/git/logins.h"
#include "stores/git/objects.h"
#include "stores/git/refusals.h"
#include "stores/reply_dates.h"

namespace holdfast::git {

enum class Service { read, push };

/// What all connections to one repository share.
struct Remote {
  Remote(Repository named, const Secret& job_token, const Runtime& runtime)
      : repository(std::move(named)),
        logins(repository, job_token, runtime),
        dates(repository.label, runtime) {}

  const Repository repository;
  Logins logins;
  ReplyDates dates;
  /// It is assumed until a read fails for being in the wrong one.
  std::atomic<ObjectFormat> format = ObjectFormat::sha1;
  /// For each service, when the server's rate limit ends.
  std::array<std::atomic<Instant>, 2> limited_until{};
};

/// Git's smart HTTP, over one connection. Each call is one attempt, which gives only a reply of git's own.
class Transport {
public:
  Transport(std::shared_ptr<Remote> remote, HttpClient http, const Runtime& runtime)
      : remote_(std::move(remote)), http_(std::move(http)), runtime_(runtime) {}

  [[nodiscard]] Transport another_connection() const {
    return {remote_, http_.another_connection(), runtime_};
  }
  [[nodiscard]] Remote& remote() const { return *remote_; }
  [[nodiscard]] const Runtime& runtime() const { return runtime_; }

  HttpReply post(Service service, std::string body, Deadline deadline);

  /// What the server says that it can do.
  HttpReply get_capabilities(Deadline deadline);

  /// Whether the server answers `body` to a caller with no login.
  bool is_open_to_all(std::string body, Deadline deadline);

  /// For messages about the last request.
  [[nodiscard]] Asking asking(Service service) const {
    return {remote_->repository, login_, service == Service::push};
  }

private:
  [[nodiscard]] HttpRequest request_to(Service service, std::string body) const;
  HttpReply send(Service service, HttpRequest& request, const std::string& content_type, Deadline deadline);
  [[nodiscard]] Error refusal_in(const HttpReply& reply, Service service,
                                 const std::optional<HttpUrl>& redirect) const;

  std::shared_ptr<Remote> remote_;
  HttpClient http_;
  Runtime runtime_;
  Login login_;
  /// Where a redirect has led for each service, as after a repository was renamed.
  std::array<std::optional<HttpUrl>, 2> moved_to_;
};

}  // namespace holdfast::git
