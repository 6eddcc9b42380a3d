// What main leaves for post. The runner may print it, so it holds no secret.
#pragma once

#include <string>
#include <vector>

#include "lock/lock_store.h"
#include "options/options.h"

namespace holdfast {

/// How far main got, which tells post what to do if the keeper is gone.
enum class Progress {
  /// Main was skipped, or left nothing to do.
  done,
  /// Main was cut short. Whatever it may have left in the store is of no use to anyone.
  under_way,
  holding,
  keeping_key_alive,
  /// Main was cut short while its script ran under a borrowed key.
  running_under_key,
};

void save_keeper(const std::string& id);
void save_store(const LockStore& store, const Options& inputs);
void save_progress(Progress progress, const std::vector<Key>& keys = {});

struct StepState {
  Progress progress;
  std::string keeper;
  std::vector<Key> keys;
  /// For `open_store`.
  Options store;
};

StepState load_step_state();

}  // namespace holdfast
