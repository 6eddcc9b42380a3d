#include "stores/git/client.h"

#include <fmt/core.h>

#include "stores/git/packets.h"

namespace holdfast::git {
namespace {

/// A host has many front ends, whose clocks nobody vouches for. So leases are written as ending this much
/// later.
constexpr Duration allowance_for_front_ends = 2s;

/// A host may have words of its own for a lost race. After this many refusals in a row in unknown words, one
/// for a ref that has moved counts as a lost race.
constexpr int unclear_refusals_of_a_lost_race = 3;

}  // namespace

/// Gives what `reader` makes of a reply. A bad reply is a transient error, since the next one may be whole.
template <typename Reader>
auto Client::read_reply(Reader reader) const {
  try {
    return reader();
  } catch (const DamagedReply& damage) {
    throw Error(Fault::unreachable,
                fmt::format("A reply from {} is damaged: {}.", repository().label, damage.what()),
                "Check the server's log, and any proxy on the way.");
  } catch (const ReadRefused& refusal) {
    throw Error(Fault::unreachable,
                fmt::format("{} could not be read{}.", repository().label,
                            transport_.asking(Service::read).aside(refusal.reason)),
                "Try again later.");
  }
}

/// Git answers a request that it cannot understand with an empty 200, and only its capabilities say why.
HttpReply Client::ask_for_listing(std::string_view prefix, Deadline deadline) {
  const ObjectFormat assumed = format();
  HttpReply reply = transport_.post(Service::read, ask_for_refs(prefix, assumed), deadline);
  if (!reply.body.empty()) return reply;
  const HttpReply capabilities = transport_.get_capabilities(deadline);
  const auto offered = read_reply([&] { return read_object_format(capabilities.body); });
  if (!offered) {
    throw Error(
        Fault::unusable, fmt::format("{} does not speak version 2 of git's protocol.", repository().label),
        "It needs git 2.18 or later, and its web server has to pass the header Git-Protocol on to git. "
        "Otherwise use another store.");
  }
  if (*offered == assumed) return reply;
  transport_.remote().format = *offered;
  return transport_.post(Service::read, ask_for_refs(prefix, *offered), deadline);
}

RefListing Client::list(std::string_view prefix, Deadline deadline) {
  const Instant asked = transport_.runtime().clock.now();
  const HttpReply reply = ask_for_listing(prefix, deadline);
  auto time = transport_.remote().dates.believe(reply, asked);
  auto ids = read_reply([&] { return read_refs(reply.body, prefix, format()); });
  if (!time) {
    throw Error(Fault::unusable,
                fmt::format("{} sent no Date header, so there is no clock that all callers share.",
                            repository().label),
                "Have its web server or proxy send one, or use another store.");
  }
  time->resolution += allowance_for_front_ends;
  return {std::move(ids), *time};
}

RecordCommit Client::fetch(const ObjectId& id, Deadline deadline) {
  const HttpReply reply = transport_.post(Service::read, ask_for_commit(id, format()), deadline);
  return read_reply([&] { return unpack_record(read_pack(reply.body), id, format()); });
}

WriteOutcome Client::push(const RefUpdate& update, std::string_view pack, Deadline deadline) {
  using enum PushReport::Verdict;
  const HttpReply reply = transport_.post(Service::push, ask_for_update(update, pack, format()), deadline);
  const PushReport report = read_reply([&] { return read_push_report(reply.body, update.ref); });
  if (report.verdict == forbidden)
    throw forbidden_push(transport_.asking(Service::push), update.ref, report.reason);
  unclear_refusals_in_a_row_ = report.verdict == unclear ? unclear_refusals_in_a_row_ + 1 : 0;
  if (report.verdict == applied) return WriteOutcome::applied;
  if (report.verdict == lost_race) return WriteOutcome::conflict;

  const std::string failure = fmt::format("{} failed to update {}{}.", repository().label, update.ref,
                                          transport_.asking(Service::push).aside(report.reason));
  ObjectId found;
  try {
    found = list(update.ref, deadline).id_of(update.ref);
  } catch (const Error& error) {
    // Whatever this error is, the push may have been applied.
    throw Error(Fault::unreachable, failure, error.what());
  }
  if (found == update.new_id) return WriteOutcome::applied;
  if (found == update.old_id) {
    throw Error(Fault::overloaded, failure,
                "Try again later. If it lasts, check the server's log and its disk.");
  }
  const bool means_a_lost_race = unclear_refusals_in_a_row_ >= unclear_refusals_of_a_lost_race;
  return means_a_lost_race ? WriteOutcome::conflict : WriteOutcome::unknown;
}

}  // namespace holdfast::git
