#include "once/run_once.h"

#include <fmt/core.h>

#include "base/text.h"
#include "once/file_sharing.h"
#include "once/result_format.h"
#include "run/exit_code.h"

namespace holdfast {
namespace {

constexpr std::size_t stored_error_bytes = 4096;
constexpr Duration pulse_interval = 200ms;

/// How long a job that is told to stop still tries to store how its attempt ended.
constexpr Duration publishing_grace = 30s;

/// Thrown by a pulse.
struct TransferCancelled {};

/// Set from the second time it is asked, so that `Hold::keep` does what is due and returns.
class OneRound final : public Event {
public:
  bool is_set() override { return std::exchange(asked_, true); }
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {}; }

private:
  bool asked_ = false;
};

std::string end_of_errors(std::string_view errors) {
  if (errors.size() <= stored_error_bytes) return force_utf8(errors);
  return "..." + force_utf8(errors.substr(errors.size() - stored_error_bytes));
}

class OnceRun {
public:
  OnceRun(ResultStore& store, const OnceSettings& settings, const OnceWork& work, EndSignals& signals,
          const Runtime& runtime)
      : store_(store),
        settings_(settings),
        work_(work),
        signals_(signals),
        runtime_(runtime),
        log_(runtime.log),
        key_(quote(settings.candidate.key)),
        cancel_(work.abandon + Events{&signals}),
        paths_(settings.paths) {
    if (const auto folder = store.folder(); folder && !paths_.empty()) paths_.leave_out_store(*folder);
  }

  OnceOutcome run() {
    ResultStore::Turn turn = store_.await_turn(cancel_);
    if (auto* result = std::get_if<Result>(&turn)) return reuse(std::move(*result));
    if (const auto* missed = std::get_if<NotAcquired>(&turn)) {
      log_.write(missed->cancelled || work_.timeout_exit_code == 0 ? Log::Level::info : Log::Level::error,
                 missed->message);
      return {missed->cancelled ? cancelled_code() : work_.timeout_exit_code};
    }
    Hold& hold = std::get<Hold>(turn);
    OnceOutcome outcome{.winner = true};
    outcome.exit_code = exit_code_of(log_, [&] { return win(hold, outcome.result); });
    release_or_warn(hold, log_);
    return outcome;
  }

private:
  int cancelled_code() { return exit_code::of_signal(signals_.take().value_or(SIGINT)); }

  /// Renews `hold`, if there is one. Once `grace` has passed, a cancellation ends the transfer.
  Pulse pulse_for(Hold* hold, Duration grace = {}) {
    return [this, hold, cancellable_from = runtime_.clock.now() + grace, next = Instant()]() mutable {
      if (runtime_.clock.now() < next) return;
      if (runtime_.clock.now() >= cancellable_from && any_set(cancel_)) throw TransferCancelled();
      OneRound round;
      if (hold != nullptr) hold->keep({.stop = {&round}, .outlast_lapse = true});
      next = runtime_.clock.now() + pulse_interval;
    };
  }

  int win(Hold& hold, std::optional<Result>& finished) {
    if (any_set(cancel_)) return give_up(hold, Result::State::unused, cancelled_code());
    log_.info(fmt::format("Running {} here, for everyone who shares the key.", key_));
    RecordedRun recorded = run_and_record(hold, work_.command, signals_, work_.abandon, runtime_);
    if (recorded.run.loss) {
      log_.error(loss_message(hold.keys(), *recorded.run.loss) + " The command was stopped.");
      return give_up(hold, Result::State::abandoned, exit_code::lost);
    }
    if (recorded.interrupted) {
      return give_up(hold, Result::State::abandoned,
                     recorded.run.exit_code != 0 ? recorded.run.exit_code : cancelled_code());
    }
    try {
      finished = result_of(recorded, hold);
    } catch (const TransferCancelled&) {
      return give_up(hold, Result::State::abandoned, cancelled_code());
    }
    try {
      publish(*finished, hold);
    } catch (const Error& error) {
      throw Error(error.fault(), fmt::format("The script ended with exit code {}, but its result could not "
                                             "be stored, so it may be run again. {}",
                                             finished->exit_code, error.what()));
    }
    return judge(*finished);
  }

  int give_up(Hold& hold, Result::State state, int code) {
    Result result = store_.claim();
    result.state = state;
    exit_code_of(log_, [&] {
      publish(result, hold);
      log_.info(fmt::format("Gave up on {}, and told those who wait for it.", key_));
      return 0;
    });
    return code;
  }

  Result result_of(RecordedRun& recorded, Hold& hold) {
    Result result = store_.claim();
    result.state = Result::State::finished;
    result.exit_code = recorded.run.exit_code;
    result.output = std::move(recorded.output);
    if (recorded.output_bytes > limits::output_bytes) {
      result.omission = fmt::format("Its stdout has {} bytes, and the limit is {} MiB.",
                                    recorded.output_bytes, limits::output_bytes >> 20);
    }
    const KnownSecrets secrets(recorded.masks);
    // Stderr is where programs print whatever they were given, so no search for secrets can be trusted there.
    std::string errors = store_.is_private() ? std::move(recorded.errors) : "";
    try {
      work_.complete(recorded, result);
      if (result.succeeded() && !paths_.empty())
        result.files = share_files(store_, paths_, secrets, pulse_for(&hold));
    } catch (const Error& error) {
      log_.error(error.what());
      errors += error.what();
      if (result.exit_code == 0) result.exit_code = 1;
    }
    if (!result.succeeded()) result.errors = end_of_errors(secrets.hide_in(errors));
    store_.is_private() ? note_secrets(result, secrets) : withhold_secrets(result, secrets);
    fit_result(result, store_.capacity());
    return result;
  }

  void publish(const Result& result, Hold& hold) {
    try {
      store_.publish(result, pulse_for(&hold, publishing_grace));
    } catch (const TransferCancelled&) {
      throw Error(Fault::unreachable, "The store was still failing when this job was told to stop.",
                  "Check the store before you run the work again.");
    }
  }

  [[nodiscard]] std::string describe_errors(const Result& failure) const {
    const std::string_view errors = trim(failure.errors);
    if (!store_.is_private())
      return fmt::format(" Its stderr is in that job's log.{}{}", errors.empty() ? "" : "\n", errors);
    return errors.empty() ? "" : fmt::format(" The end of its stderr:\n{}", errors);
  }

  OnceOutcome reuse(Result result) {
    const std::string winner = describe(result.winner.identity);
    if (result.state == Result::State::abandoned) {
      log_.error(fmt::format(
          "{} was abandoned by {}, which was cancelled or died.\n  The work may be half done. Re-run "
          "to try again, or set on-abandon to retry to have a waiter take over.",
          key_, winner));
      return {exit_code::lost};
    }
    log_.info(fmt::format("Reusing the result of {} from {}{}.", key_, winner,
                          result.time == StoreTime() ? "" : " at " + format_rfc3339(result.time)));
    work_.replay(result);
    if (!result.succeeded()) {
      log_.error(fmt::format("{} failed with exit code {} in {}.{}", key_, result.exit_code, winner,
                             describe_errors(result)));
    } else if (!paths_.empty()) {
      try {
        log_.info(fmt::format("Restored {} files and folders.",
                              restore_files(store_, result, paths_, pulse_for(nullptr))));
      } catch (const TransferCancelled&) {
        return {cancelled_code()};
      }
    }
    return {judge(result), false, std::move(result)};
  }

  /// The same for the winner as for everyone else.
  int judge(const Result& result) {
    if (result.omission.empty()) return result.exit_code;
    const std::string fix = result.withheld ? fmt::format("Keep the secret out of stdout and the outputs. {}",
                                                          secrets_need_a_store)
                                            : "Send it to a file or to stderr.";
    log_.error(fmt::format(
        "The output of {} was {}. {}\n  {}{}", key_, result.withheld ? "withheld" : "not stored",
        result.omission, fix,
        result.succeeded() ? " The script succeeded, so it runs again only under another key." : ""));
    return result.succeeded() ? exit_code::usage : result.exit_code;
  }

  ResultStore& store_;
  const OnceSettings& settings_;
  const OnceWork& work_;
  EndSignals& signals_;
  const Runtime& runtime_;
  Log& log_;
  std::string key_;
  Events cancel_;
  SharedPaths paths_;
};

}  // namespace

OnceOutcome run_once(ResultStore& store, const OnceSettings& settings, const OnceWork& work,
                     EndSignals& signals, const Runtime& runtime) {
  return OnceRun(store, settings, work, signals, runtime).run();
}

}  // namespace holdfast
