#include "lock/inspection.h"

#include <map>

#include "base/retry.h"
#include "lock/queue/format.h"
#include "lock/refusals.h"

namespace holdfast {
namespace {

/// On a lock that changes hands all the time, the last look has to do.
constexpr int most_looks_at_both_halves = 3;

template <typename Holders>
std::vector<std::string> ids_of(const Holders& holders) {
  std::vector<std::string> ids;
  for (const auto& holder : holders) ids.push_back(holder.id);
  return ids;
}

/// If so, the lock may have changed hands between the look at its record and the look at its classic half.
bool has_other_holder(const LockStatus& classic, const std::vector<std::string>& ids) {
  return std::ranges::any_of(classic.holders,
                             [&](const Party& holder) { return std::ranges::count(ids, holder.id) == 0; });
}

LockStatus living_in(Record record, const Moment& now) {
  advance_to(record, now);
  drop_abandoned_queue(record, now);
  return status_of(record, now);
}

/// Adds those who have only a classic half, such as old clients.
void add_classic_parties(LockStatus& status, const LockStatus& classic) {
  if (status.name.empty()) {
    status = classic;
    return;
  }
  for (const Party& holder : classic.holders) {
    if (find_entry(status.holders, holder.id) == nullptr) status.holders.push_back(holder);
  }
  // These are served before anyone who still waits for the record.
  std::vector<Party> waiters;
  for (const Party& waiter : classic.waiters) {
    const Party* recorded = find_entry(status.holders, waiter.id);
    waiters.push_back(recorded != nullptr ? *recorded : waiter);
    std::erase_if(status.holders, [&](const Party& holder) { return holder.id == waiter.id; });
  }
  status.waiters.insert(status.waiters.begin(), waiters.begin(), waiters.end());
}

template <typename Read>
void try_records(const LockStore& store, Read read) {
  try {
    retry(store.runtime(), first_contact_timeout, read);
  } catch (const Error& error) {
    if (error.transient() || store.backend().protocol != Protocol::classic) throw;
  }
}

void add_all_classic_parties(std::map<std::string, LockStatus>& by_name, const LockStore& store) {
  ClassicStore::HolderIds recorded;
  for (const auto& [name, status] : by_name) recorded[name] = ids_of(status.holders);
  const auto classics = retry(store.runtime(), first_contact_timeout, [&](Deadline /*deadline*/) {
    return store.backend().classic->inspect_all(recorded, longest_request);
  });
  for (const LockStatus& classic : classics) {
    const auto& ids = recorded[classic.name];
    if (!ids.empty() && has_other_holder(classic, ids)) {
      by_name[classic.name] = inspect(store, classic.name);
    } else {
      add_classic_parties(by_name[classic.name], classic);
    }
  }
}

}  // namespace

void read_if_permitted(StoredRecord& record, const LockStore& store) {
  try_records(store, [&](Deadline deadline) {
    record.read(deadline);
    record.throw_if_denied();
  });
}

LockStatus inspect_classic(const LockStore& store, const std::string& name,
                           const std::vector<std::string>& ids) {
  if (store.backend().protocol == Protocol::queue) return {.name = name};
  return retry(store.runtime(), first_contact_timeout,
               [&](Deadline deadline) { return store.backend().classic->inspect(name, ids, deadline); });
}

LockStatus read_both_halves(StoredRecord& record, const LockStore& store, const std::string& name) {
  read_if_permitted(record, store);
  for (int look = 1;; ++look) {
    const auto ids = ids_of(record.record().holders);
    LockStatus classic = inspect_classic(store, name, ids);
    // Only a record that has been written has a write id.
    classic.never_used = store.backend().protocol != Protocol::classic && record.record().write_id.empty() &&
                         classic.holders.empty() && classic.waiters.empty();
    if (!has_other_holder(classic, ids) || look == most_looks_at_both_halves) return classic;
    read_if_permitted(record, store);
    if (ids_of(record.record().holders) == ids) return classic;
  }
}

LockStatus inspect(const LockStore& store, const std::string& name) {
  refuse_bad_names({name});
  StoredRecord record(*store.backend().records, name, store.runtime());
  const LockStatus classic = read_both_halves(record, store, name);
  LockStatus status = living_in(record.record(), record.moment());
  add_classic_parties(status, classic);
  status.never_used = classic.never_used;
  return status;
}

Survey inspect_all(const LockStore& store) {
  const Backend& backend = store.backend();
  Survey survey;
  std::map<std::string, LockStatus> by_name;
  try_records(store, [&](Deadline /*deadline*/) {
    survey.unreadable.clear();
    backend.records->for_each(RecordKind::lock, longest_request, [&](const Snapshot& snapshot) {
      try {
        const Record record =
            decode_record(snapshot.bytes.value_or(""),
                          snapshot.location.empty() ? "in " + backend.label : snapshot.location);
        by_name[record.name] = living_in(record, moment_of(snapshot, store.runtime().clock.wall()));
      } catch (const Error& error) {
        survey.unreadable.push_back(error);
      }
    });
  });
  survey.lacks_classic_locks = backend.protocol == Protocol::both && !backend.classic->abilities().can_list;
  if (survey.lacks_classic_locks) {
    for (auto& [name, status] : by_name) {
      if (!status.holders.empty()) status = inspect(store, name);
    }
  } else if (backend.protocol != Protocol::queue) {
    add_all_classic_parties(by_name, store);
  }
  for (auto& [name, status] : by_name) {
    if (!status.holders.empty() || !status.waiters.empty()) survey.in_use.push_back(std::move(status));
  }
  return survey;
}

}  // namespace holdfast
