#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "base/secret.h"
#include "os/login_helper.h"
#include "stores/git/repository.h"

namespace holdfast::git {

struct Login {
  enum class Source {
    /// The server is asked without a login, which is enough to read a public repository.
    none,
    variable,
    job,
    helper,
  };

  Source source = Source::none;
  std::string user;
  Secret token;

  /// The value of the Authorization header.
  [[nodiscard]] Secret authorization() const;
  /// `text` with `***` for the token, which a server or a proxy may quote.
  [[nodiscard]] std::string hide_in(std::string_view text) const;
  /// What messages call it.
  [[nodiscard]] std::string_view description() const;
};

/// The login for one repository, which all connections share. Any task may call it.
class Logins {
public:
  /// `job_token` is used only if the repository is on the job's own server.
  Logins(const Repository& repository, const Secret& job_token, const Runtime& runtime);

  /// It may have to wait for git's credential helper, and then throws `not_ready` at the deadline.
  Login current(Deadline deadline);

  void note_accepted();
  /// Gives whether another try may have another login. A helper's token that used to work has probably
  /// expired.
  bool note_rejected();

private:
  std::mutex mutex_;
  std::optional<Login> login_;
  bool was_accepted_ = false;
  LoginHelper helper_;
};

}  // namespace holdfast::git
