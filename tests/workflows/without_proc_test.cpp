// The command's whole tree is stopped, also where /proc does not show it.
#include "support/project_paths.h"
#include "support/sanitizers.h"
#include "workflows/job_work.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(without_proc, WorkingJob, *needs_own_processes())

const Words proc_of_another_namespace{"env", no_leak_check, "unshare", "--pid", "--fork", "--kill-child"};
const Words empty_proc{"unshare", "--pid", "--fork", "--kill-child",
                       "--mount", "sh",    "-ec",    R"(mount -t tmpfs none /proc; exec "$@")",
                       "sh"};

Need needs_no_sanitizer() { return {!under_sanitizer, "a sanitizer cannot work without /proc"}; }

Need needs_a_subreaper() {
  return {!has_macos_code(), "macOS's code can find a command's descendants only in the process table"};
}

/// Runs `holdfast run` with `arguments` in a new PID namespace, whose first process stays afterwards. If it
/// ended, the kernel would stop the work.
Process start_in(const Words& sandbox, const WorkingJob& scene, const Words& arguments) {
  const Words caller{"sh", "-c", R"("$@"; echo "exit $?."; sleep 100)", "sh"};
  ProcessOptions options{.cwd = scene.work.files.path()};
  scene.work.offer_to(options.env);
  return Process(concat(concat(sandbox, caller), scene.deploy.command(concat({"run"}, arguments))), options);
}

void expect_gone_before_next_holder(const WorkingJob& scene, const Words& names) {
  const char* none_is_running = R"(for name; do flock -sn "$0/$name.alive" true || exit; done)";
  const Words look = concat({"sh", "-c", none_is_running, scene.work.files.path()}, names);
  BOOST_TEST(scene.deploy.call(concat({"run", "--timeout=40s", "deploy", "--"}, look)).exited(0));
}

const Words scattered_names{"own-group", "own-session"};
constexpr const char* scattered_work =
    "timeout 100 $WORK own-group stubborn & (setsid $WORK own-session stubborn &); ";

void expect_a_fixed_end_to_stop_the_tree(const Words& sandbox, const WorkingJob& scene) {
  Process holder =
      start_in(sandbox, scene, {"--expires=6s", "deploy", "-c", scattered_work + std::string("wait")});
  for (const std::string& name : scattered_names) BOOST_TEST_REQUIRE(scene.work.starts(name), name);
  expect_gone_before_next_holder(scene, scattered_names);
  BOOST_TEST(holder.prints("exit 76.", 10s));
}

void expect_a_killed_guard_to_stop_the_tree(const Words& sandbox, const WorkingJob& scene) {
  const std::string kill_guard = "until [ -e go ]; do sleep 0.05; done; kill -KILL $PPID; wait";
  Process holder = start_in(sandbox, scene, {"deploy", "-c", scattered_work + kill_guard});
  for (const std::string& name : scattered_names) BOOST_TEST_REQUIRE(scene.work.starts(name), name);
  scene.work.files.write("go");
  expect_gone_before_next_holder(scene, scattered_names);
  BOOST_TEST(holder.prints("exit 137.", 10s));
}

BOOST_AUTO_TEST_CASE(a_fixed_end_stops_the_tree_where_proc_is_missing,
                     *needs_no_sanitizer() * needs_a_subreaper()) {
  expect_a_fixed_end_to_stop_the_tree(empty_proc, *this);
}

BOOST_AUTO_TEST_CASE(a_fixed_end_stops_the_tree_where_proc_is_another_namespaces, *needs_a_subreaper()) {
  expect_a_fixed_end_to_stop_the_tree(proc_of_another_namespace, *this);
}

BOOST_AUTO_TEST_CASE(a_killed_guard_leaves_nothing_where_proc_is_missing,
                     *needs_no_sanitizer() * needs_a_subreaper()) {
  expect_a_killed_guard_to_stop_the_tree(empty_proc, *this);
}

BOOST_AUTO_TEST_CASE(a_killed_guard_leaves_nothing_where_proc_is_another_namespaces, *needs_a_subreaper()) {
  expect_a_killed_guard_to_stop_the_tree(proc_of_another_namespace, *this);
}

BOOST_AUTO_TEST_CASE(a_fixed_end_stops_a_command_that_proc_hides,
                     *needs_no_sanitizer() * needs_other_users()) {
  // Under hidepid, a program that its user may run but not read is hidden even from that user.
  const ScratchDir own;
  copy_file(holdfast_binary(), own / "holdfast");
  std::filesystem::copy_file("/bin/sleep", own / "sleep");
  permissions(own.path(), std::filesystem::perms::all);
  permissions(own / "sleep", std::filesystem::perms::others_exec);
  const char* scene = R"(mount -o remount,hidepid=2 /proc
    setpriv --reuid=65534 --regid=65534 --clear-groups ./holdfast run --store "file://$PWD/locks" --expires=2s deploy -- ./sleep 100
    echo "exit $?, left: $(grep -lx sleep /proc/*/comm).")";
  Process holder(concat(proc_of_another_namespace, {"--mount-proc", "sh", "-c", scene}), {.cwd = own.path()});
  BOOST_TEST(holder.prints("exit 76, left: .", 20s));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
