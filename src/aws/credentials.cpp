#include "aws/credentials.h"

#include <fmt/core.h>

#include <utility>

#include "base/duration.h"
#include "base/error.h"
#include "base/text.h"

namespace holdfast {
namespace {

constexpr Duration refresh_ahead = 15min;
constexpr Duration longest_pause_between_refreshes = 30s;

class FixedCredentials final : public CredentialSource {
public:
  FixedCredentials(std::string origin, Credentials credentials)
      : origin_(std::move(origin)), credentials_(std::move(credentials)) {}

  Credentials current(Deadline /*deadline*/) override { return credentials_; }
  bool discard() override { return false; }
  [[nodiscard]] bool may_expire() const override { return !credentials_.session_token.empty(); }
  [[nodiscard]] std::string origin() const override { return origin_; }

private:
  std::string origin_;
  Credentials credentials_;
};

class RefreshedCredentials final : public CredentialSource {
public:
  RefreshedCredentials(CredentialIssuer issuer, const Runtime& runtime)
      : issuer_(std::move(issuer)), runtime_(runtime) {}

  Credentials current(Deadline deadline) override {
    const Instant now = runtime_.clock.now();
    if (now >= expires_) {
      refresh(deadline);
    } else if (now >= due_) {
      // The other half of the time is for the request, which the old ones can still sign.
      refresh_early(now + (std::min(deadline, expires_) - now) / 2);
    }
    return credentials_;
  }

  bool discard() override {
    expires_ = Instant::min();
    return true;
  }

  [[nodiscard]] bool may_expire() const override { return issuer_.may_expire; }
  [[nodiscard]] std::string origin() const override { return issuer_.origin; }

private:
  void refresh(Deadline deadline) {
    const Instant asked_at = runtime_.clock.now();
    auto [credentials, lifetime] = issuer_.issue(deadline);
    credentials_ = std::move(credentials);
    warned_ = false;
    // If they seem to have expired already a clock is probably wrong, so the service is left to judge.
    const bool ends = lifetime && *lifetime > 0s;
    expires_ = ends ? asked_at + *lifetime : never;
    due_ = ends ? expires_ - std::min(refresh_ahead, *lifetime / 2) : never;
    runtime_.log.debug(fmt::format("Got AWS credentials from {}{}.", issuer_.origin,
                                   ends ? ", good for " + format_duration(*lifetime) : ""));
  }

  void refresh_early(Deadline deadline) {
    try {
      refresh(deadline);
    } catch (const Error& error) {
      const Instant now = runtime_.clock.now();
      const Duration left = std::max<Duration>(expires_ - now, 0s);
      due_ = now + std::min(longest_pause_between_refreshes, left / 4);
      if (std::exchange(warned_, true)) return;
      runtime_.log.warning(
          fmt::format("Could not refresh the AWS credentials, and will keep trying. They last another {}. {}",
                      format_duration(left), error.what()));
    }
  }

  CredentialIssuer issuer_;
  Runtime runtime_;
  Credentials credentials_;
  Instant expires_ = Instant::min();
  Instant due_;
  bool warned_ = false;
};

}  // namespace

std::shared_ptr<CredentialSource> fixed_credentials(std::string origin, Credentials credentials) {
  return std::make_shared<FixedCredentials>(std::move(origin), std::move(credentials));
}

std::shared_ptr<CredentialSource> refreshed_credentials(CredentialIssuer issuer, const Runtime& runtime) {
  return std::make_shared<RefreshedCredentials>(std::move(issuer), runtime);
}

IssuedCredentials read_issued_credentials(std::map<std::string, std::string> fields, WallTime now,
                                          std::string_view issuer) {
  for (const char* name : {"AccessKeyId", "SecretAccessKey"}) {
    if (!fields[name].empty()) continue;
    throw Error(Fault::denied, fmt::format("The credentials from {} have no {}.", issuer, name),
                "Check that it is a source of AWS credentials, and that it has some to give.");
  }
  IssuedCredentials issued{{fields["AccessKeyId"], Secret(fields["SecretAccessKey"]),
                            Secret(fields[fields.contains("Token") ? "Token" : "SessionToken"])}};
  if (const auto& text = fields["Expiration"]; !text.empty()) {
    const auto end = parse_rfc3339(text);
    if (!end) {
      throw Error(Fault::denied,
                  fmt::format("The credentials from {} have the Expiration {}.", issuer, quote(text)),
                  "It should be a time with its zone, such as 2026-01-31T09:05:00Z.");
    }
    issued.lifetime = *end - now;
  }
  return issued;
}

}  // namespace holdfast
