#include "frontend/run_once.h"

#include <fmt/core.h>

#include "base/text.h"
#include "frontend/exit_code.h"
#include "frontend/file_sharing.h"
#include "once/result_format.h"

namespace holdfast {
namespace {

constexpr std::size_t stored_error_bytes = 4096;
constexpr Duration pulse_interval = 200ms;

/// Thrown by a pulse.
struct TransferCancelled {};

/// Set from the second time it is asked, so that `Hold::keep` does what is due and returns.
class OneRound final : public Event {
public:
  bool is_set() override { return std::exchange(asked_, true); }
  [[nodiscard]] std::vector<int> descriptors() const override { return {}; }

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
        cancel_(work.abandon + Events{&signals}) {}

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

  /// Renews `hold`, if there is one.
  Pulse pulse_for(Hold* hold) {
    return [this, hold, next = Instant()]() mutable {
      if (runtime_.clock.now() < next) return;
      if (any_set(cancel_)) throw TransferCancelled();
      OneRound round;
      if (hold != nullptr) hold->keep({.stop = {&round}, .outlast_lapse = true});
      next = runtime_.clock.now() + pulse_interval;
    };
  }

  int win(Hold& hold, std::optional<Result>& finished) {
    if (any_set(cancel_)) return give_up(Result::State::unused, cancelled_code());
    log_.info(fmt::format("Running {} here, for everyone who shares the key.", key_));
    RecordedRun recorded = run_and_record(hold, work_.command, signals_, work_.abandon, runtime_);
    if (recorded.run.loss) {
      log_.error(loss_message(hold.keys(), *recorded.run.loss) + " The command was stopped.");
      return give_up(Result::State::abandoned, exit_code::lost);
    }
    if (recorded.interrupted) {
      return give_up(Result::State::abandoned,
                     recorded.run.exit_code != 0 ? recorded.run.exit_code : cancelled_code());
    }
    try {
      finished = result_of(recorded, hold);
    } catch (const TransferCancelled&) {
      return give_up(Result::State::abandoned, cancelled_code());
    }
    publish(*finished);
    return judge(*finished);
  }

  int give_up(Result::State state, int code) {
    Result result = store_.claim();
    result.state = state;
    exit_code_of(log_, [&] {
      store_.publish(std::move(result));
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
    try {
      work_.complete(recorded, result);
      if (result.succeeded() && !settings_.paths.empty())
        result.files = share_files(store_, settings_.paths, pulse_for(&hold));
    } catch (const Error& error) {
      log_.error(error.what());
      recorded.errors += error.what();
      if (result.exit_code == 0) result.exit_code = 1;
    }
    if (!result.succeeded()) {
      recorded.masks.merge(likely_secrets());
      result.errors = end_of_errors(apply_masks(blank_mask_commands(recorded.errors), recorded.masks));
    }
    fit_result(result, store_.capacity());
    return result;
  }

  void publish(const Result& result) {
    try {
      store_.publish(result);
    } catch (const Error& error) {
      throw Error(error.fault(), fmt::format("The script ended with exit code {}, but its result could not "
                                             "be stored, so it may be run again. {}",
                                             result.exit_code, error.what()));
    }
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
      log_.error(fmt::format("{} failed with exit code {} in {}.{}{}", key_, result.exit_code, winner,
                             result.errors.empty() ? "" : " The end of its stderr:\n", trim(result.errors)));
    } else if (!settings_.paths.empty()) {
      try {
        log_.info(fmt::format("Restored {} files and folders.",
                              restore_files(store_, result, settings_.paths, pulse_for(nullptr))));
      } catch (const TransferCancelled&) {
        return {cancelled_code()};
      }
    }
    return {judge(result), false, std::move(result)};
  }

  /// The same for the winner as for everyone else.
  int judge(const Result& result) {
    if (result.omission.empty()) return result.exit_code;
    log_.error(fmt::format(
        "The output of {} was not stored. {}\n  Send it to a file or to stderr.{}", key_, result.omission,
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
};

}  // namespace

OnceOutcome run_once(ResultStore& store, const OnceSettings& settings, const OnceWork& work,
                     EndSignals& signals, const Runtime& runtime) {
  return OnceRun(store, settings, work, signals, runtime).run();
}

}  // namespace holdfast
