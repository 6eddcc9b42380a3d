#include "once/run_once.h"

#include <fmt/core.h>

#include "base/text.h"
#include "once/file_sharing.h"
#include "run/exit_code.h"
#include "run/verdict.h"

namespace holdfast {
namespace {

constexpr std::size_t stored_error_bytes = 4096;
constexpr Duration pulse_interval = 200ms;

/// How long a job that is told to stop still tries to store how its attempt ended.
constexpr Duration publishing_timeout = 30s;

/// A pulse throws this to end a transfer.
struct TransferCancelled {};

std::string end_of_errors(std::string_view errors) {
  if (errors.size() <= stored_error_bytes) return force_utf8(errors);
  return "..." + force_utf8(errors.substr(errors.size() - stored_error_bytes));
}

class OnceRun {
public:
  OnceRun(ResultStore& store, const OnceSettings& settings, const OnceWork& work, Interrupts& interrupts,
          const Runtime& runtime)
      : store_(store),
        work_(work),
        interrupts_(interrupts),
        runtime_(runtime),
        log_(runtime.log),
        key_(quote(settings.candidate.key)),
        cancel_(work.work.abandon + Events{&interrupts}),
        paths_(settings.paths) {
    if (paths_.empty()) return;
    if (const auto folder = store.folder()) paths_.leave_out_store(*folder);
    // The archive passes through such a file, and it is better to find out before the script that it cannot.
    const SpoolFile trial;
  }

  OnceOutcome run() {
    ResultStore::Decision decision = store_.await_decision(cancel_);
    if (auto* result = std::get_if<Result>(&decision)) return reuse(std::move(*result));
    if (const auto* missed = std::get_if<NotAcquired>(&decision)) {
      log_.write(missed->cancelled || work_.timeout_exit_code == 0 ? Log::Level::info : Log::Level::error,
                 missed->message);
      return {missed->cancelled ? interrupts_.take_exit_code() : work_.timeout_exit_code};
    }
    std::optional<Hold>& hold = std::get<ResultStore::Win>(decision).hold;
    OnceOutcome outcome{.winner = true};
    outcome.exit_code = exit_code_of(log_, [&] { return win(hold, outcome.result); });
    if (!hold) return outcome;
    const WorkEnd end = exit_ ? work_end_of(*exit_) : WorkEnd{};
    const std::string fate = exit_ ? fate_after_loss(*exit_, "command") : "";
    outcome.exit_code = finish_and_report(*hold, end, log_, fate).value_or(outcome.exit_code);
    return outcome;
  }

private:
  /// Once `delay` has passed, a cancellation ends the transfer.
  Audience audience(Duration delay = {}) {
    const auto next = std::make_shared<Instant>(runtime_.clock.now() + delay);
    return {work_.draw_live_line, [this, next] {
              if (runtime_.clock.now() < *next) return;
              if (any_set(cancel_)) throw TransferCancelled();
              *next = runtime_.clock.now() + pulse_interval;
            }};
  }

  int win(std::optional<Hold>& hold, std::optional<Result>& finished) {
    if (any_set(cancel_)) return give_up(Result::State::unused, interrupts_.take_exit_code());
    log_.info(fmt::format("Running {} here, for everyone who shares the key.", key_));
    RecordedRun recorded = run_and_record(hold, work_.work, store_.capacity(), interrupts_, runtime_);
    exit_ = recorded.exit;
    // Those who wait would take an abandoned attempt for one that is over, so they are left to the lease.
    if (!exit_->still_running.empty()) return exit_code::unusable;
    if (exit_->stopped_by_times || (hold && was_evicted(*hold)))
      return give_up(Result::State::abandoned, exit_code::lost);
    if (recorded.interrupted) {
      return give_up(Result::State::abandoned,
                     recorded.exit.code != 0 ? recorded.exit.code : interrupts_.take_exit_code());
    }
    try {
      finished = result_of(recorded);
    } catch (const TransferCancelled&) {
      return give_up(Result::State::abandoned, interrupts_.take_exit_code());
    }
    try {
      publish(*finished);
    } catch (const Error& error) {
      throw Error(error.fault(), fmt::format("The script ended with exit code {}, but its result could not "
                                             "be stored, so it may be run again. {}",
                                             exit_->code, error.what()));
    }
    return judge(*finished);
  }

  /// An eviction ends the attempt whether or not the command was quicker than the next look at the store.
  bool was_evicted(Hold& hold) {
    try {
      const auto loss = hold.refresh();
      return loss && loss->kind == Loss::Kind::evicted;
    } catch (const Error& error) {
      log_.debug(error.cause());
      return false;
    }
  }

  int give_up(Result::State state, int code) {
    Result result = store_.claim();
    result.state = state;
    exit_code_of(log_, [&] {
      publish(result);
      log_.info(fmt::format("Gave up on {}, and told those who wait for it.", key_));
      return 0;
    });
    return code;
  }

  Result result_of(RecordedRun& recorded) {
    Result result = store_.claim();
    result.state = Result::State::finished;
    // An exit code on Windows has 32 bits, and every system has to be able to end with the stored one.
    result.exit_code = static_cast<int>(std::min(static_cast<unsigned>(recorded.exit.code), 255U));
    result.output = std::move(recorded.output);
    result.omission = std::move(recorded.omission);
    const KnownSecrets secrets(recorded.masks);
    // Stderr is where programs print whatever they were given, so no search for secrets can be trusted there.
    std::string errors = store_.is_private() ? std::move(recorded.errors) : "";
    const auto fail = [&](const char* reason) {
      log_.error(reason);
      errors += reason;
      if (result.exit_code == 0) result.exit_code = 1;
    };
    try {
      work_.complete(recorded, result);
      if (result.succeeded() && !paths_.empty())
        result.files = share_files(store_, paths_, secrets, audience(), runtime_);
    } catch (const Error& error) {
      fail(error.what());
    } catch (const std::bad_alloc&) {
      fail("There was too little memory to share the result.\n  Allow Holdfast 64 MiB, and run it again.");
    }
    if (!result.succeeded()) result.errors = end_of_errors(secrets.hide_in(errors));
    store_.is_private() ? note_secrets(result, secrets) : withhold_secrets(result, secrets);
    return result;
  }

  void publish(Result& result) {
    try {
      store_.publish(result, audience(publishing_timeout));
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
    work_.replay(result, cancel_);
    if (!result.succeeded()) {
      log_.error(fmt::format("{} failed with exit code {} in {}.{}", key_, result.exit_code, winner,
                             describe_errors(result)));
    } else if (!paths_.empty()) {
      try {
        log_.info(fmt::format("Restored {} files and folders.",
                              restore_files(store_, result, paths_, audience(), runtime_)));
      } catch (const TransferCancelled&) {
        return {interrupts_.take_exit_code()};
      } catch (const Error&) {
        if (!store_.has_replaced(result)) throw;
        throw Error(
            Fault::unreachable,
            "A later attempt replaced this result, or it was pruned, while its files were being restored.",
            "Run the command again. If this happens often, give a longer --for.");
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
  const OnceWork& work_;
  Interrupts& interrupts_;
  const Runtime& runtime_;
  Log& log_;
  std::string key_;
  Events cancel_;
  SharedPaths paths_;
  /// It is set once the winner's command has ended.
  std::optional<Exit> exit_;
};

}  // namespace

OnceOutcome run_once(ResultStore& store, const OnceSettings& settings, const OnceWork& work,
                     Interrupts& interrupts, const Runtime& runtime) {
  return OnceRun(store, settings, work, interrupts, runtime).run();
}

}  // namespace holdfast
