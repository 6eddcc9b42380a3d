#include "stores/git/store.h"

#include "stores/git/records.h"

namespace holdfast {
namespace {

Diagnostics git_diagnostics(const std::shared_ptr<git::Transport>& transport) {
  using enum Probe::Need;
  const auto credentials = [transport](Deadline deadline) {
    return std::string(transport->remote().logins.current(deadline).description());
  };
  const auto readers = [transport](Deadline deadline) -> std::string {
    const git::Remote& remote = transport->remote();
    if (!transport->is_open_to_all(
            git::ask_for_refs(git::ref_of({RecordKind::lock, scratch_name}), remote.format), deadline))
      return "only callers with a login can read the records";
    throw Error(
        Fault::denied,
        "Anybody can read this repository, and with it each lock's name, holders and history, and each "
        "run-once output.",
        "Those name users and machines. If that is too much, keep the locks in a private repository.");
  };
  const auto dates = [transport](Deadline /*unused*/) -> std::string {
    if (const auto fault = transport->remote().dates.fault()) throw Error(*fault);
    return "the replies so far agreed on the time";
  };
  return {.identity = {{"credentials", essential, credentials}},
          .observations = {{"readers", advisable, readers}, {"dates", required, dates}}};
}

}  // namespace

StoreParts open_git_store(const StoreUrl& url, const StoreSettings& settings, const Runtime& runtime) {
  const auto remote =
      std::make_shared<git::Remote>(git::find_repository(url), settings.github_token, runtime);
  const auto transport = std::make_shared<git::Transport>(remote, HttpClient(runtime), runtime);
  return {.label = remote->repository.label,
          .records = git::records_in(git::Client(transport->another_connection()), runtime),
          // Whoever may read the code may read these refs, and that can be everybody.
          .is_private = false,
          .diagnostics = git_diagnostics(transport)};
}

}  // namespace holdfast
