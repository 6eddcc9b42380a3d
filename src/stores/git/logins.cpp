#include "stores/git/logins.h"

#include <fmt/core.h>

#include <utility>

#include "base/text.h"
#include "github/masks.h"
#include "net/digest.h"
#include "os/system.h"

namespace holdfast::git {
namespace {

/// GitHub's name for whoever has a token. Gitea, and GitLab for an access token, take any.
constexpr const char* usual_user = "x-access-token";

/// `text` is TOKEN or USER:TOKEN.
Login login_from(Login::Source source, std::string_view text) {
  text = trim(text);
  const auto colon = text.find(':');
  return {source, colon == text.npos ? usual_user : std::string(text.substr(0, colon)),
          Secret(std::string(text.substr(colon + 1)))};
}

/// Git may be missing, or may know no login. Then there is none.
Login login_from(const std::optional<CapturedRun>& helper) {
  if (!helper || helper->exit_code != 0) return {};
  Login login{Login::Source::helper};
  for (const std::string& line : split(helper->output, "\n")) {
    const std::string value = line.substr(line.find('=') + 1);
    if (line.starts_with("username=")) login.user = value;
    if (line.starts_with("password=")) login.token = Secret(value);
  }
  return login.token.empty() ? Login{} : login;
}

std::string encoded(const Login& login) { return to_base64(login.user + ":" + login.token.reveal()); }

}  // namespace

Secret Login::authorization() const { return Secret("Basic " + encoded(*this)); }

std::string Login::hide_in(std::string_view text) const {
  if (token.empty()) return std::string(text);
  return apply_masks(text, {encoded(*this), token.reveal(), url_escape(token.reveal())});
}

std::string_view Login::description() const {
  if (source == Source::variable) return "the token in HOLDFAST_GIT_TOKEN";
  if (source == Source::job) return "the token in `github-token`";
  return source == Source::helper ? "the login from git's credential helper" : "a caller with no token";
}

Logins::Logins(const Repository& repository, const Secret& job_token, const Runtime& runtime)
    : helper_({.arguments = {"git", "credential", "fill"},
               .input = fmt::format("url={}\n\n", repository.remote()),
               .origin = "git's credential helper",
               .advice = "Or put a token in HOLDFAST_GIT_TOKEN."},
              runtime) {
  if (const std::string given = environment("HOLDFAST_GIT_TOKEN").value_or(""); !trim(given).empty()) {
    login_ = login_from(Login::Source::variable, given);
  } else if (!job_token.empty() && repository.is_on_jobs_server()) {
    login_ = login_from(Login::Source::job, job_token.reveal());
  }
}

Login Logins::current(Deadline deadline) {
  const std::lock_guard one_at_a_time(mutex_);
  if (!login_) {
    helper_.await(deadline);
    login_ = login_from(helper_.take_run());
  }
  return *login_;
}

void Logins::note_accepted() {
  const std::lock_guard one_at_a_time(mutex_);
  was_accepted_ = true;
}

bool Logins::note_rejected() {
  const std::lock_guard one_at_a_time(mutex_);
  if (!login_) return true;
  if (login_->source != Login::Source::helper || !std::exchange(was_accepted_, false)) return false;
  login_.reset();
  return true;
}

}  // namespace holdfast::git
