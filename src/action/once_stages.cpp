// The run-once Action. Main's work is done in a keeper, which can still stop the script and tell the waiters
// when the step's own process has been killed.
#include <fmt/core.h>

#include "action/inputs.h"
#include "action/keeper.h"
#include "action/matrix_leg.h"
#include "action/once_outputs.h"
#include "action/once_summary.h"
#include "action/stages.h"
#include "base/retry.h"
#include "base/text.h"
#include "github/own_identity.h"
#include "github/script.h"
#include "github/step_io.h"
#include "once/result_format.h"
#include "options/table.h"
#include "os/system.h"
#include "run/exit_code.h"

namespace holdfast {
namespace {

constexpr Duration default_once_timeout = 600s;
constexpr Duration once_post_timeout = 1min;

/// One key's part of the Actions cache, as this job reaches it.
struct JobCache {
  JobCache(const std::string& key, const Runtime& runtime)
      : http(runtime),
        client(find_cache_access(), http, runtime),
        entries(client, key, environment("GITHUB_REF").value_or(""), runtime) {}

  HttpClient http;
  CacheClient client;
  CacheEntries entries;
};

OnceOutcome once_in_cache(Keeper& keeper, const Options& inputs, const OnceSettings& settings,
                          const OnceWork& work) {
  const Runtime& runtime = keeper.runtime();
  // The key is used as it was given, since cnuss/actions-run-once does not trim it.
  const std::string key = inputs.verbatim("key").value_or("");
  JobCache cache(key, runtime);
  JobApi jobs(parse_http_url(environment("GITHUB_API_URL").value_or("")),
              Secret(inputs.text("github-token").value_or("")), cache.http.sender(), runtime);
  const auto save_win = [&](int attempt) {
    const Result claim{.id = runtime.random.uuid(), .winner = settings.candidate.caller};
    keeper.state().save_win({key, encode_result(claim), attempt});
  };
  return run_once(*results_in_cache(cache.entries, jobs, settings, save_win, runtime), settings, work,
                  keeper.interrupts(), runtime);
}

OnceOutcome once_in_store(Keeper& keeper, const Options& inputs, const OnceSettings& settings,
                          const OnceWork& work) {
  LockStore store = open_store_for_once(inputs.text("store").value_or(""), inputs, keeper.runtime());
  keeper.state().save_store(store, inputs);
  const auto save_keys = [&](const std::vector<Key>& keys) {
    keeper.state().save_progress(Progress::under_way, keys);
  };
  return run_once(*results_in_store(store, settings, {.on_start = save_keys}), settings, work,
                  keeper.interrupts(), keeper.runtime());
}

/// Puts the leg into the identity, both as its job and as part of its context.
void name_leg(Identity& identity, const std::string& leg) {
  const Identity with_leg = own_identity("", leg);
  if (with_leg.job == environment("GITHUB_JOB") || with_leg.job.empty()) return;
  identity.job = with_leg.job;
  identity.context = fmt::format("{}, job {}", with_leg.context, with_leg.job);
}

/// Does nothing if the attempt has its result.
void abandon_saved_attempt(const WonAttempt& won, const Runtime& runtime) {
  JobCache cache(won.key, runtime);
  Result result = decode_result(won.claim, "the step's state");
  result.state = Result::State::abandoned;
  result.time = cache_time(runtime.clock);
  const Source body = source_of(encode_result(result));
  Publication publication = cache.entries.result(won.number, Publication::InDoubt::give_way);
  const auto write = [&](Deadline /*unused*/) {
    return publication.write(body, runtime.clock, longest_request);
  };
  if (retry(runtime, once_post_timeout, write))
    runtime.log.info("Told those who wait that the step left no result.");
}

}  // namespace

int once_main(Keeper& keeper) {
  Log& log = keeper.runtime().log;
  const Options inputs = read_inputs(taken_by::once_action, log);
  OnceSettings settings = read_once_settings(
      inputs, inputs.text("key").value_or(""),
      {.on_abandon = OnAbandon::fail,
       .timeout = inputs.duration("timeout-seconds", BareNumber::seconds).value_or(default_once_timeout)});
  name_leg(settings.candidate.caller.identity, read_matrix_leg(log));
  const auto text = inputs.verbatim("run");
  if (!text) throw Error(Fault::usage, "`run` is empty.", "Give it the script to run once.");
  const Script script(*text, resolve_shell(inputs.text("shell")));

  const OutputFile outputs;
  bool script_failed = false;
  const auto complete = [&](const RecordedRun& recorded, Result& result) {
    script_failed = result.exit_code != 0;
    complete_step_result(recorded, outputs, result, log);
  };
  OnceWork work{
      .work = keeper.as_work(script.command(input_names(taken_by::once_action)), read_grace(inputs)),
      .complete = complete,
      .replay = replay_in_step,
      .timeout_exit_code = exit_code::busy};
  work.work.command.directory = settings.paths.directory();
  work.work.command.environment["GITHUB_OUTPUT"] = outputs.path();

  const OnceOutcome outcome =
      (inputs.has("store") ? once_in_store : once_in_cache)(keeper, inputs, settings, work);
  set_once_outputs(outcome, log);
  add_to_summary(format_once_summary(settings.candidate.key, outcome, keeper.hidden()));
  if (outcome.winner && outcome.result && !outcome.result->succeeded()) {
    const char* advice =
        "\n  A script stops at its first failing command. To have it go on, set `shell: bash {0}`.";
    log.error(fmt::format("{} failed with exit code {}. A re-run will try it again.{}",
                          quote(settings.candidate.key), outcome.result->exit_code,
                          script_failed && !inputs.has("shell") ? advice : ""));
  }
  // A winner that failed may not have been able to say so, which leaves that to post.
  if (!outcome.winner || outcome.exit_code == 0) keeper.leave_post_nothing();
  return outcome.exit_code;
}

int once_post(const StepState& state, const Runtime& runtime) {
  // This returns only when the script has been stopped.
  lock_post(state, runtime);
  if (state.won.number == 0 || state.progress == Progress::done) return 0;
  try {
    abandon_saved_attempt(state.won, runtime);
  } catch (const Error& error) {
    runtime.log.warning(
        fmt::format("Could not check that the step left a result for those who wait. {}", error.what()));
  }
  return 0;
}

}  // namespace holdfast
