#include <fmt/core.h>

#include "base/duration.h"
#include "base/text.h"
#include "once/result_store.h"
#include "run/waiting_log.h"

namespace holdfast {
namespace {

class ResultsInCache final : public ResultStore {
public:
  ResultsInCache(CacheEntries& entries, JobApi& jobs, const OnceSettings& settings,
                 std::function<void(int)> on_win, const Runtime& runtime)
      : entries_(entries),
        jobs_(jobs),
        settings_(settings),
        on_win_(std::move(on_win)),
        runtime_(runtime),
        election_(entries, jobs, settings.candidate, runtime) {}

  Decision await_decision(const Events& cancel) override {
    WaitingLog waiting_log(runtime_, {});
    const Waiting waiting{settings_.timeout, cancel, [&](const Busy& busy) { waiting_log.note(busy); }};
    const WaitOutcome outcome = election_.wait(waiting);
    if (election_.answer()) return *election_.answer();
    if (std::holds_alternative<Held>(outcome)) {
      on_win_(election_.attempt());
      return Win{};
    }
    const auto* timed_out = std::get_if<TimedOut>(&outcome);
    if (timed_out != nullptr) return NotAcquired{false, describe_timeout(timed_out->last_seen)};
    return NotAcquired{true, fmt::format("Stopped waiting for {}.", quote(settings_.candidate.key))};
  }

  [[nodiscard]] const Result& claim() const override { return *election_.claim(); }

  /// A cancellation does not end this, since those who wait have no lease to tell them that the winner is
  /// gone.
  void publish(Result& result, const Audience& /*audience*/) override {
    result.time = cache_time(runtime_.clock);
    fit_entry(result, capacity());
    entries_.publish(election_.attempt(), result);
  }

  [[nodiscard]] bool is_private() const override { return false; }
  [[nodiscard]] std::optional<std::string> folder() const override { return std::nullopt; }
  [[nodiscard]] std::size_t capacity() const override { return CacheEntries::capacity; }

  void put_files(SharedFiles& files, const Blocks& archive, ProgressMeter& progress) override {
    entries_.put_files(files.id, archive, progress);
  }

  FilesAccess find_files(const Result& result, const Error& if_gone, const Pulse& pulse) override {
    const Duration pause = settings_.candidate.pace.between_looks(Duration::max());
    const CachedFiles files = entries_.find_files(result, pause, if_gone, pulse);
    return {[files] { return files.connect(); }, CachedFiles::timeout};
  }

  [[nodiscard]] std::string what_keeps_a_success() const override { return entries_.describe_all(); }

private:
  [[nodiscard]] std::string describe_timeout(const Busy& busy) const {
    std::string message = fmt::format(
        "Timed out after {} waiting for the result of {}. {}\n  If the script needs longer, raise "
        "`timeout-seconds`.",
        format_duration(settings_.timeout.value_or(0s) + election_.overtime()), quote(busy.status.name),
        describe_holders(busy.status));
    if (election_.awaits_other_action()) {
      message +=
          " That Action does not say which job it is. If the job was cancelled or died, its reservation "
          "stays, so change the `key`.";
    } else if (!election_.lookup_fault().empty()) {
      message += " The last look at the cache failed. " + election_.lookup_fault();
    } else if (election_.awaits_lagging_entry()) {
      message +=
          fmt::format(" A job that died while it wrote to the cache is passed over after a wait of about {}.",
                      format_duration(longest_cache_lag + 1min));
    } else if (!jobs_.answers()) {
      message +=
          " If that job is dead, re-run its workflow run. To have dead jobs noticed within a minute, give "
          "this job `permissions: actions: read`.";
    }
    return message;
  }

  CacheEntries& entries_;
  JobApi& jobs_;
  const OnceSettings& settings_;
  std::function<void(int)> on_win_;
  Runtime runtime_;
  Election election_;
};

}  // namespace

std::unique_ptr<ResultStore> results_in_cache(CacheEntries& entries, JobApi& jobs,
                                              const OnceSettings& settings, std::function<void(int)> on_win,
                                              const Runtime& runtime) {
  const KnownSecrets secrets(Masks{});
  if (const auto secret =
          secrets.find_in(join(settings.paths.selection().texts(), "\n") + "\n" + settings.candidate.key)) {
    throw Error(Fault::usage,
                fmt::format("`key` or `path` holds {}, and the Actions cache would show it.", *secret),
                fmt::format("Leave it out, or use a hash of it. {}", secrets_need_a_store));
  }
  return std::make_unique<ResultsInCache>(entries, jobs, settings, std::move(on_win), runtime);
}

}  // namespace holdfast
