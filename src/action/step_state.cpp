#include "action/step_state.h"

#include <algorithm>
#include <array>

#include "github/step_io.h"
#include "os/process_table.h"
#include "os/system.h"
#include "stores/schemes.h"

namespace holdfast {
namespace {

/// They are in the order of `Progress`.
constexpr std::array<std::string_view, 5> progress_names{"done", "under-way", "holding", "keeping-key-alive",
                                                         "running-under-key"};

constexpr std::array store_inputs{"aws-region", "role-to-assume"};

Progress saved_progress() {
  const auto* found = std::ranges::find(progress_names, saved_state("progress"));
  return found == progress_names.end() ? Progress::done
                                       : static_cast<Progress>(found - progress_names.begin());
}

}  // namespace

void save_keeper(const std::string& id) {
  save_state("keeper", id);
  save_state("keeper-pid", std::to_string(own_process_id()));
  save_progress(Progress::under_way);
}

void save_store(const LockStore& store, const Options& inputs) {
  save_state("store", store.label());
  for (const char* name : store_inputs) {
    if (const auto value = inputs.text(name)) save_state(name, *value);
  }
}

void save_progress(Progress progress, const std::vector<Key>& keys) {
  if (!keys.empty()) save_state("keys", format_keys(keys));
  save_state("progress", progress_names.at(static_cast<std::size_t>(progress)));
}

StepState load_step_state() {
  Options store(input_style);
  // The saved URL has no password. The step's own may still have it.
  store.set("store", url_with_label(saved_state("store"), {step_input("store").value_or(""),
                                                           environment("HOLDFAST_STORE").value_or("")}));
  for (const char* name : store_inputs) store.set(name, saved_state(name));
  return {saved_progress(), saved_state("keeper"), parse_keys(saved_state("keys")), store};
}

}  // namespace holdfast
