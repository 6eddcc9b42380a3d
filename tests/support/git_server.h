// Git's own `git http-backend`, behind lighttpd. Mark its cases, or their suite, with `*needs_git_server()`.
//   const auto repository = GitServer::shared().new_repository();
//   const LockClient client(repository.store_url());
#pragma once

#include "support/needs.h"
#include "support/ports.h"
#include "support/self_signed.h"
#include "support/server_process.h"
#include "support/web.h"

namespace holdfast::testing {

Need needs_git_server();

/// Which of git's requests this is.
bool is_git_push(const WebRequest& request);
bool is_git_listing(const WebRequest& request);
bool is_git_fetch(const WebRequest& request);

/// An empty, bare repository, to which the dummy token may push.
struct TestRepository {
  [[nodiscard]] std::string store_url() const { return store_url_via(origin); }
  [[nodiscard]] std::string store_url_via(const std::string& other) const {
    return "git+" + other + "/" + name;
  }

  /// Runs git in the server's own folder, and gives its output. It throws if git fails.
  std::string git(const Words& arguments, const std::string& input = "") const;  // NOLINT(*-nodiscard)
  [[nodiscard]] Words refs() const;
  /// Whether `git fsck --strict` passes, and every ref is under refs/holdfast/.
  [[nodiscard]] boost::test_tools::assertion_result is_sound() const;
  void set_hook(const std::string& hook, const std::string& script) const;

  std::string origin;
  /// OWNER/REPO
  std::string name;
  std::filesystem::path folder;
};

class GitServer {
public:
  /// With a certificate, it serves HTTPS.
  explicit GitServer(const SelfSigned* certificate = nullptr);
  /// One server for all the cases of this run, started on first use.
  static GitServer& shared();

  [[nodiscard]] std::string url() const { return scheme_ + "://" + port_.address(); }
  [[nodiscard]] int port() const { return port_.number(); }
  /// Anybody may read the repositories of the owner `public`. `options` are for `git init`.
  TestRepository new_repository(const std::string& owner = "acme", const Words& options = {});
  /// To stop or restart it. The port and the repositories stay.
  ServerProcess& server() { return server_; }

private:
  [[nodiscard]] Words prepare(const SelfSigned* certificate) const;

  std::string scheme_;
  ScratchDir folder_;
  ReservedPort port_;
  int repositories_ = 0;
  ServerProcess server_;
};

}  // namespace holdfast::testing
