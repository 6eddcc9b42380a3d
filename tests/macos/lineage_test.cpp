// Which processes count as a command's, on a process table that the test makes up.
#include "os/macos/lineage.h"

#include <boost/test/unit_test.hpp>

#include <functional>

namespace holdfast::testing {

class MadeUpTable : public ProcessSource {
public:
  static constexpr int launchd = 1;
  static constexpr int caller = 10;
  static constexpr int command = 20;

  MadeUpTable() {
    processes_[launchd] = {.id = launchd, .group = launchd, .session = launchd};
    processes_[caller] = {
        .id = caller, .parent = launchd, .group = caller, .session = caller, .start_time = 1};
    lineage.emplace(*this, now_);
    fork(caller, command);
    lineage->add(command);
  }

  ProcessEntry& fork(int parent, int id) {
    ProcessEntry child = processes_.at(parent);
    earlier_parents_[id] = child.start_time;
    child.id = id;
    child.parent = parent;
    child.start_time = ++latest_start_;
    return processes_[id] = child;
  }

  void start_session(int id) { processes_.at(id).group = processes_.at(id).session = id; }

  void end(int id) {
    processes_.erase(id);
    marked.erase(id);
    for (auto& [other, process] : processes_) {
      if (process.parent == id) process.parent = launchd;
    }
  }

  /// Leaves `id` as an orphan whose parent no look has seen.
  void fork_twice(int grandparent, int id) {
    constexpr int unseen = 999;
    fork(grandparent, unseen);
    fork(unseen, id);
    end(unseen);
  }

  bool look_finds(const std::set<int>& expected, Duration after = 50ms) {
    lineage->look(now_ += after);
    std::set<int> found;
    for (const auto& [id, member] : lineage->members()) found.insert(id);
    return found == expected;
  }

  std::vector<int> ids() override {
    std::vector<int> all;
    for (const auto& [id, process] : processes_) all.push_back(id);
    if (after_listing) std::exchange(after_listing, nullptr)();
    return all;
  }

  std::optional<ProcessEntry> read(int id) override {
    ++reads;
    return processes_.contains(id) ? std::optional(processes_.at(id)) : std::nullopt;
  }

  std::optional<std::int64_t> earlier_parent(int id) override {
    return keeps_earlier_parents ? std::optional(earlier_parents_[id]) : std::nullopt;
  }

  bool is_marked(int id) override { return marked.contains(id); }

  std::optional<Lineage> lineage;
  std::set<int> marked;
  bool keeps_earlier_parents = false;
  std::function<void()> after_listing;
  int reads = 0;

private:
  Instant now_;
  std::int64_t latest_start_ = 1;
  std::map<int, ProcessEntry> processes_;
  std::map<int, std::int64_t> earlier_parents_;
};

BOOST_FIXTURE_TEST_SUITE(lineage, MadeUpTable)

BOOST_AUTO_TEST_CASE(a_descendant_that_was_seen_stays_one_whatever_it_sheds) {
  fork(command, 30);
  fork(30, 5);
  BOOST_TEST(look_finds({command, 30, 5}));
  start_session(5);
  end(30);
  end(command);
  BOOST_TEST(look_finds({5}));
  BOOST_TEST(look_finds({5}, 1h));
}

BOOST_AUTO_TEST_CASE(the_callers_other_children_and_orphans_are_left_out) {
  keeps_earlier_parents = true;
  fork(caller, 30);
  fork_twice(caller, 31);
  BOOST_TEST(look_finds({command}));
  BOOST_TEST(look_finds({command}, 1h));
}

BOOST_AUTO_TEST_CASE(an_orphan_is_found_by_a_group_or_a_session_whose_founder_has_gone) {
  fork(command, 30).group = 30;
  fork(command, 40);
  start_session(40);
  BOOST_TEST(look_finds({command, 30, 40}));
  fork(30, 31);
  fork(40, 41).group = 777;
  end(30);
  end(40);
  BOOST_TEST(look_finds({command, 31, 41}));
  fork_twice(31, 32);
  end(31);
  BOOST_TEST(look_finds({command, 32, 41}));
}

BOOST_AUTO_TEST_CASE(an_orphan_is_found_by_its_earlier_parent) {
  keeps_earlier_parents = true;
  fork(command, 30);
  start_session(30);
  end(command);
  BOOST_TEST(look_finds({30}, 1h));
}

BOOST_AUTO_TEST_CASE(an_orphan_whose_mark_shows_late_is_found_with_its_children) {
  fork_twice(command, 30);
  fork(30, 31);
  BOOST_TEST(look_finds({command}));
  marked.insert(30);
  BOOST_TEST(look_finds({command, 30, 31}));
}

BOOST_AUTO_TEST_CASE(a_process_that_hands_over_during_a_look_is_followed) {
  fork(command, 30);
  end(command);
  after_listing = [this] {
    marked.insert(fork(30, 31).id);
    end(30);
  };
  BOOST_TEST(look_finds({31}));
}

BOOST_AUTO_TEST_CASE(a_stranger_that_gets_a_members_id_is_left_out_with_its_session) {
  end(command);
  fork(caller, command);
  start_session(command);
  fork(command, 30);
  BOOST_TEST(look_finds({}));
}

BOOST_AUTO_TEST_CASE(after_a_long_pause_a_bare_id_proves_nothing) {
  fork(caller, 30);
  BOOST_TEST(look_finds({command}));
  end(30);
  fork(command, 30);
  BOOST_TEST(look_finds({command, 30}, 1h));

  end(30);
  fork(caller, 30);
  start_session(30);
  fork(30, 31);
  end(30);
  BOOST_TEST(look_finds({command}, 1h));
}

BOOST_AUTO_TEST_CASE(strangers_are_read_only_once) {
  for (int id = 1000; id < 2000; ++id) fork(caller, id);
  BOOST_TEST(look_finds({command}));
  reads = 0;
  BOOST_TEST(look_finds({command}));
  BOOST_TEST(reads == 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
