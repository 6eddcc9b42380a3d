#include "action/step_state.h"

#include <algorithm>

#include "action/announcement.h"
#include "action/state_copy.h"
#include "github/step_io.h"
#include "os/system.h"
#include "stores/schemes.h"

namespace holdfast {
namespace {

/// The whole state is one value, so that a runner that mixes up two steps cannot make one state of the two.
constexpr std::string_view state_name = "step";
constexpr std::string_view pre_ran_state_name = "pre";

Message encode_step_state(const StepState& state) {
  return {field(static_cast<int>(state.progress)),
          state.keeper,
          format_keys(state.keys),
          state.store_label,
          state.aws_region,
          state.role_to_assume,
          state.won.key,
          state.won.claim,
          field(state.won.number),
          state.step,
          state.copy};
}

StepState decode_step_state(Message message) {
  MessageReader fields(std::move(message));
  const auto progress = std::clamp<std::int64_t>(fields.number(), 0, static_cast<int>(Progress::left_held));
  return {.progress = static_cast<Progress>(progress),
          .keeper = fields.text(),
          .keys = parse_keys(fields.text()),
          .store_label = fields.text(),
          .aws_region = fields.text(),
          .role_to_assume = fields.text(),
          .won = {fields.text(), fields.text(), static_cast<int>(fields.number())},
          .step = fields.text(),
          .copy = fields.text()};
}

std::string name_of_this_step() { return environment("GITHUB_ACTION").value_or(""); }

}  // namespace

Options StepState::store() const {
  Options options(input_style);
  // The saved URL has no password. The step's own may still have it.
  options.set("store", url_with_label(store_label, {step_input("store").value_or(""),
                                                    environment("HOLDFAST_STORE").value_or("")}));
  options.set("aws-region", aws_region);
  options.set("role-to-assume", role_to_assume);
  // A token is never saved.
  options.set("github-token", step_input("github-token").value_or(""));
  return options;
}

StateSaver::StateSaver(std::string_view action, const std::string& keeper, Instant now)
    : state_{.keeper = keeper, .step = name_of_this_step(), .copy = new_state_copy(action, keeper, now)} {}

void StateSaver::save_store(const LockStore& store, const Options& inputs) {
  state_.store_label = store.label();
  state_.aws_region = inputs.text("aws-region").value_or("");
  state_.role_to_assume = inputs.text("role-to-assume").value_or("");
  save();
}

void StateSaver::save_progress(Progress progress, const std::vector<Key>& keys) {
  state_.progress = progress;
  if (!keys.empty()) state_.keys = keys;
  save();
}

void StateSaver::save_win(WonAttempt won) {
  state_.won = std::move(won);
  save();
}

void StateSaver::save() const {
  const Message message = encode_step_state(state_);
  update_state_copy(state_.copy, message);
  save_state(state_name, encode_message(message));
}

void save_that_pre_ran() { save_state(pre_ran_state_name, "ran"); }

StepState take_step_state(std::string_view action) {
  std::string saved = saved_state(state_name);
  const bool has_no_state = saved.empty();
  const bool may_have_been_skipped = has_no_state && !saved_state(pre_ran_state_name).empty();
  StepState state = decode_step_state(take_message(saved).value_or(Message{}));
  if (!state.keeper.empty() && take_state_copy(state.copy)) return state;

  for (const std::string& path : list_state_copies(action)) {
    state = decode_step_state(read_state_copy(path));
    // A step that holds a lock says so in the job's variables. If they lack that, the runner has lost all
    // that the step wrote.
    const bool reached_runner = is_announced(state.keeper);
    if (may_have_been_skipped && (reached_runner || state.progress == Progress::done)) continue;
    // The copy belongs to another step, whose post is still to come. This post's main never started.
    if (has_no_state && reached_runner && state.step != name_of_this_step()) continue;
    if (!take_state_copy(path)) continue;
    // No job can release a lock whose key never became an output.
    if (state.progress == Progress::left_held && !reached_runner) state.progress = Progress::under_way;
    return state;
  }
  return {};
}

}  // namespace holdfast
