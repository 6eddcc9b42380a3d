#include "lock/inspection.h"

#include <map>

#include "base/retry.h"
#include "lock/record_format.h"
#include "lock/refusals.h"

namespace holdfast {
namespace {

LockStatus living_in(Record record, const Moment& now) {
  settle(record, now);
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
  status.waiters.insert(status.waiters.end(), classic.waiters.begin(), classic.waiters.end());
}

template <typename Read>
void try_records(const LockStore& store, Read read) {
  try {
    retry(store.runtime(), first_contact_patience, read);
  } catch (const Error& error) {
    if (error.transient() || store.backend().protocol != Protocol::classic) throw;
  }
}

}  // namespace

void read_if_permitted(StoredRecord& record, const LockStore& store) {
  try_records(store, [&](Deadline deadline) {
    record.read(deadline);
    record.throw_if_denied();
  });
}

LockStatus inspect_classic(const LockStore& store, const std::string& name) {
  if (store.backend().protocol == Protocol::queue) return {.name = name};
  return retry(store.runtime(), first_contact_patience,
               [&](Deadline deadline) { return store.backend().classic->inspect(name, deadline); });
}

LockStatus inspect(const LockStore& store, const std::string& name) {
  refuse_bad_names({name});
  StoredRecord record(*store.backend().records, name, store.runtime());
  read_if_permitted(record, store);
  LockStatus status = living_in(record.record(), record.moment());
  add_classic_parties(status, inspect_classic(store, name));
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
  if (backend.protocol != Protocol::queue) {
    const auto classics = retry(store.runtime(), first_contact_patience, [&](Deadline /*deadline*/) {
      return backend.classic->inspect_all(longest_request);
    });
    for (const LockStatus& classic : classics) add_classic_parties(by_name[classic.name], classic);
  }
  for (auto& [name, status] : by_name) {
    if (!status.holders.empty() || !status.waiters.empty()) survey.in_use.push_back(std::move(status));
  }
  return survey;
}

}  // namespace holdfast
