// The rules for who fits into a lock, and which slots it gets. These functions do no I/O.
#pragma once

#include "lock/queue/record.h"

namespace holdfast {

/// What is left of a lock, while waiters are let in one by one.
class Room {
public:
  explicit Room(const Record& record);

  [[nodiscard]] bool fits(const Waiter& waiter) const;
  void let_in(const Waiter& waiter);

private:
  std::size_t holders_;
  bool is_shared_;
  std::size_t free_slots_;
};

/// Whether the lock still has each of `labels`. Only a stored pool can lose one that is held.
bool has_all_slots(const Record& record, const std::vector<std::string>& labels);

/// The order of a pool's entries does not matter.
bool same_slots(const Slots& first, const Slots& second);

/// Gives the lock other slots. Ended holds forget theirs, since the old labels say nothing about the new
/// ones.
void replace_slots(Record& record, const Slots& slots);

/// Whether the caller may use the lock as it is. A stored pool decides the slots, and otherwise the first of
/// the present users does, so this may change the record.
bool agree_on_slots(Record& record, const LockRequest& request, const Moment& now);

/// Is called for each hold that ends, so that the entries of a stored pool are used in turn.
void note_idle(Record& record, const std::vector<std::string>& labels);

}  // namespace holdfast
