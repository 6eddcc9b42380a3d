#include "simulation/election_world.h"

#include "base/error.h"
#include "base/text.h"
#include "lock/wait.h"
#include "net/digest.h"

namespace holdfast::testing {
namespace {

WebRequest as_web_request(const HttpRequest& request) {
  WebRequest web{request.method,
                 request.url.path + (request.url.query.empty() ? "" : "?") + request.url.query,
                 {{"host", request.url.host}},
                 request.body};
  for (const auto& [name, value] : request.headers) web.headers[holdfast::to_lower(name)] = value;
  if (request.transfer && request.transfer->upload != nullptr) {
    copy_stream(*request.transfer->upload, [&](std::string_view bytes) { web.body += bytes; });
  }
  return web;
}

SimulatedJob::End end_of_job(const Result& result) {
  if (result.state == Result::State::abandoned) return SimulatedJob::End::abandoned;
  return result.succeeded() ? SimulatedJob::End::success : SimulatedJob::End::failure;
}

}  // namespace

SimulatedJob& ElectionWorld::add(SimulatedJob planned) {
  SimulatedJob& job = jobs.emplace_back(std::move(planned));
  scheduler.spawn(job.starts, [this, &job, id = std::ssize(jobs)] {
    SimulatedProcess process(scheduler, random,
                             {.until = faults_until,
                              .skew = 10min,
                              .freeze_one_in = freeze_one_in,
                              .longest_freeze = 7min,
                              .dies_at = job.dies_at});
    try {
      live(job, id, process);
    } catch (const Crash&) {
      job.end = SimulatedJob::End::none;
    } catch (const Error&) {
      job.end = SimulatedJob::End::error;
    }
    job.ended = scheduler.now();
    cache.ended_jobs.insert(std::to_string(id));
  });
  return job;
}

void ElectionWorld::live(SimulatedJob& job, std::int64_t id, SimulatedProcess& process) {
  const Runtime runtime = process.runtime();
  const HttpSend sender = [&](const HttpRequest& request, Deadline deadline) {
    return send(job, process, request, deadline);
  };
  const HttpUrl url{"http", "cache.invalid", "/"};
  CacheClient client({url, Secret(cache_token())}, sender, {}, runtime);
  if (job.uses_old_action) return live_as_old_action(job, client, process);
  CacheEntries entries(client, "build", main_ref, runtime);
  JobApi api(url, Secret("token"), sender, runtime);
  Election election(entries, api,
                    {"build", {{}, {"acme/shop", job.run, job.run_attempt, id}}, job.on_abandon, job.pace},
                    runtime);

  Alarm cancel(scheduler, job.cancelled_at);
  const WaitOutcome waited = election.wait({job.timeout, {&cancel}});
  if (!std::holds_alternative<Held>(waited)) {
    job.end = std::holds_alternative<TimedOut>(waited) ? SimulatedJob::End::timed_out
                                                       : SimulatedJob::End::cancelled;
    return;
  }
  const Result result = election.answer() ? *election.answer() : run_script(job, *election.claim(), process);
  if (!election.answer()) entries.publish(election.attempt(), result);
  job.end = end_of_job(result);
  job.output = bytes_of(result.output);
}

void ElectionWorld::live_as_old_action(SimulatedJob& job, CacheClient& client, SimulatedProcess& process) {
  Clock& clock = process.runtime().clock;
  EntryWriter entry(client, {"build", to_hex(sha256("run-once-v1:build"))});
  if (entry.reserve(clock.now() + 10s) != EntryOutcome::ours) return;
  const Result result = run_script(job, {}, process);
  entry.write(source_of(R"({"v":"run-once-v1","exit":)" + std::to_string(result.exit_code) +
                        R"(,"output":")" + bytes_of(result.output) + "\"}"),
              clock, 10s);
}

Result ElectionWorld::run_script(SimulatedJob& job, Result claim, SimulatedProcess& process) {
  const Duration now = scheduler.now();
  ++scripts_started;
  overlaps += now < script_runs_until_ ? 1 : 0;
  repeats += has_success() ? 1 : 0;
  const bool is_cancelled = job.cancelled_at < now + job.script_takes;
  const Duration end = is_cancelled ? std::max(now, job.cancelled_at) : now + job.script_takes;
  script_runs_until_ = std::max(script_runs_until_, std::min(end, job.dies_at));
  claim.output = source_of("output " + std::to_string(scripts_started));
  process.block_until(end);
  claim.state = is_cancelled ? Result::State::abandoned : Result::State::finished;
  claim.exit_code = job.exit_code;
  return claim;
}

bool ElectionWorld::has_success() const {
  return std::ranges::any_of(cache.contents(), [](const auto& entry) {
    return entry.second.find(R"("exit":0)") != std::string::npos;
  });
}

HttpReply ElectionWorld::send(SimulatedJob& job, SimulatedProcess& process, const HttpRequest& request,
                              Deadline deadline) {
  enum Mishap { lost_request, server_error, lost_reply, late_request, no_mishap };
  const WebRequest web = as_web_request(request);
  if (web.target.ends_with("DownloadURL")) job.lookups.push_back(scheduler.now());
  const bool faulty = scheduler.now() < faults_until && random.one_in(fault_one_in);
  const int mishap = faulty ? random.below(no_mishap) : no_mishap;

  process.block_until(scheduler.now() + random.between(50ms, 200ms));
  WebReply reply = mishap == server_error ? WebReply{503} : no_reply();
  if (mishap == lost_reply) cache.handle(web, scheduler.now());
  if (mishap == no_mishap) reply = cache.handle(web, scheduler.now());
  if (mishap == late_request) {
    scheduler.at(scheduler.now() + random.between(5s, 1min),
                 [this, web] { cache.handle(web, scheduler.now()); });
    process.block_until(
        std::min<Duration>(process.true_time(deadline.of_request(process.now())), scheduler.now() + 30s));
  }
  process.block_until(scheduler.now() + random.between(50ms, 200ms));
  if (reply.status == 0) throw Error(Fault::unreachable, "No reply.");
  if (reply.status == 200 && request.transfer && request.transfer->download)
    request.transfer->download(0, reply.body);
  return {reply.status, std::move(reply.headers), std::move(reply.body)};
}

}  // namespace holdfast::testing
