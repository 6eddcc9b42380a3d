#include "workflows/runner.h"

#include <fmt/format.h>

#include <array>
#include <csignal>

#include "support/text.h"

namespace holdfast::testing {
namespace {

constexpr std::array file_commands{"GITHUB_OUTPUT", "GITHUB_STATE", "GITHUB_ENV", "GITHUB_STEP_SUMMARY"};

Values parse_file_command(const std::vector<std::string>& lines) {
  Values values;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const auto equals = line->find('=');
    const auto heredoc = line->find("<<");
    if (equals < heredoc) {
      values[line->substr(0, equals)] = line->substr(equals + 1);
    } else if (!line->empty()) {
      const auto end = heredoc == std::string::npos ? lines.end()
                                                    : std::find(line, lines.end(), line->substr(heredoc + 2));
      if (end == lines.end()) throw std::runtime_error("the runner would refuse this record: " + *line);
      values[line->substr(0, heredoc)] = fmt::format("{}", fmt::join(line + 1, end, "\n"));
      line = end;
    }
  }
  return values;
}

/// Knows only `${{ github.NAME }}`, which it takes from GITHUB_NAME.
std::string evaluate(std::string text, const EnvChanges& env) {
  for (const auto& [variable, value] : env) {
    if (!variable.starts_with("GITHUB_")) continue;
    const std::string expression = "${{ github." + to_lower(variable.substr(variable.find('_') + 1)) + " }}";
    if (const auto at = text.find(expression); at != std::string::npos) {
      text.replace(at, expression.size(), value.value_or(""));
    }
  }
  return text;
}

}  // namespace

Values merged(const Values& first, Values more) {
  more.insert(first.begin(), first.end());
  return more;
}

Step::Step(Job& job, const std::string& action, Values with)
    : inputs(std::move(with)), job_(job), action_(action), definition_(read_definition(action)) {}

Step::~Step() {
  const auto keeper = state.find("keeper-pid");
  if (keeper == state.end()) return;
  // The id may be another process's by now, and only this job's have its folder in their environment.
  const std::string environment = read_file("/proc/" + keeper->second + "/environ");
  if (contains(environment, job_.temp.path().string())) kill(std::atoi(keeper->second.c_str()), SIGKILL);
}

Finished Step::run() { return run_stage("main"); }

Process& Step::start() { return start_stage("main"); }

Finished Step::wait() {
  Finished finished = processes_.back().wait();
  move_on();
  return finished;
}

Finished Step::cancel() {
  Process& main = processes_.back();
  for (const auto& [signal, grace] : {std::pair{SIGINT, 7500ms}, {SIGTERM, 2500ms}, {SIGKILL, patience}}) {
    main.signal(signal);
    if (eventually([&] { return !main.running(); }, grace)) break;
  }
  return wait();
}

void Step::move_on() {
  const ScratchDir& files = files_.back();
  outputs = merged(outputs, parse_file_command(files.lines("GITHUB_OUTPUT")));
  state = merged(state, parse_file_command(files.lines("GITHUB_STATE")));
  for (const auto& [name, value] : parse_file_command(files.lines("GITHUB_ENV"))) job_.env[name] = value;
  job_.summary += files.read("GITHUB_STEP_SUMMARY");
}

Finished Step::run_stage(const std::string& stage) {
  start_stage(stage);
  return wait();
}

Process& Step::start_stage(const std::string& stage) {
  register_post();
  const ScratchDir& files = files_.emplace_back();
  EnvChanges env = stage_environment();
  for (const char* name : file_commands) {
    files.write(name);
    env[name] = files / name;
  }
  const auto entry = job_.actions / action_ / definition_.stages.at(stage);
  return processes_.emplace_back(concat(job_.node, {entry}),
                                 ProcessOptions{.env = env, .cwd = job_.workspace.path()});
}

EnvChanges Step::stage_environment() const {
  EnvChanges env = job_.env;
  for (const auto& [name, fallback] : definition_.inputs) {
    env["INPUT_" + to_upper(name)] = evaluate(fallback.value_or(""), job_.env);
  }
  for (const auto& [name, value] : inputs) {
    if (!definition_.inputs.contains(name)) throw std::runtime_error("there is no input " + name);
    env["INPUT_" + to_upper(name)] = value;
  }
  for (const auto& [name, value] : state) env["STATE_" + name] = value;
  return env;
}

// At the start of pre or main, whichever is first.
void Step::register_post() {
  if (std::exchange(post_registered_, true) || !definition_.stages.contains("post")) return;
  job_.posts_.emplace_back([this] { return run_stage("post"); });
}

Job::Job()
    : env{{"GITHUB_ACTIONS", "true"},
          {"GITHUB_WORKFLOW", "Deploy"},
          {"GITHUB_JOB", "ship"},
          {"GITHUB_RUN_ID", "900"},
          {"GITHUB_RUN_NUMBER", "41"},
          {"GITHUB_RUN_ATTEMPT", "1"},
          {"GITHUB_ACTOR", "octocat"},
          {"GITHUB_REPOSITORY", "acme/shop"},
          {"GITHUB_SERVER_URL", "https://github.test"},
          {"GITHUB_API_URL", "http://127.0.0.1:9"},
          {"ACTIONS_RUNTIME_TOKEN", "dummy-runtime-token"},
          {"RUNNER_TRACKING_ID", "github_stand_in"}} {
  env["RUNNER_TEMP"] = temp.path();
}

Step& Job::uses(const std::string& action, Values with) {
  Step& step = steps_.emplace_back(*this, action, std::move(with));
  if (step.definition_.stages.contains("pre")) step.pre = step.run_stage("pre");
  return step;
}

void Job::configure_aws_credentials() {
  posts_.emplace_back([this] {
    for (const char* name : {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_REGION",
                             "AWS_DEFAULT_REGION"}) {
      env[name] = "";
    }
    return Finished{};
  });
}

Finished Job::finish() {
  Finished all;
  for (; !posts_.empty(); posts_.pop_back()) {
    const Finished post = posts_.back()();
    all = {all.exit_code != 0 ? all.exit_code : post.exit_code, all.out + post.out, all.err + post.err};
  }
  return all;
}

std::string obeyed_commands(const std::string& log) {
  std::string lines = log;
  std::ranges::replace(lines, '\r', '\n');
  std::string obeyed;
  for (const std::string& line : split(lines, '\n')) {
    if (line.starts_with("::warning::") || line.starts_with("::error::")) continue;
    if (trim(line).starts_with("::") || contains(line, "##[")) obeyed += line + '\n';
  }
  return obeyed;
}

}  // namespace holdfast::testing
