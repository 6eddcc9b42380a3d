#include "end-to-end/signal_tools.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>

namespace holdfast::testing {
namespace {

// A shell would not do: it puts off its traps, merges repeated signals, and cannot catch one that it was
// started to ignore. Signals are let in only during the pause, where a handler can safely run at once.
constexpr const char* signal_tool_source = R"perl(#!/usr/bin/env perl
use Fcntl ':flock';
use POSIX;
my ($name, $fragile) = @ARGV;
my $file = ($0 =~ s/tool$//r) . $name;
my ($all, $none) = (POSIX::SigSet->new, POSIX::SigSet->new);
$all->fillset;
sigprocmask(SIG_SETMASK, $all);
open(my $alive, '>', "$file.alive") or die;
flock($alive, LOCK_EX);
open(my $log, '>>', "$file.signals") or die;
for my $signal (1 .. SIGRTMAX) {
  my $note = sub { syswrite($log, "$signal\n"); kill($signal, $$) if $fragile };
  sigaction($signal, POSIX::SigAction->new($note, $all, $fragile ? SA_RESETHAND : 0));
}
open(my $pid, '>', "$file.pid") or die;
syswrite($pid, "$$\n");
until (-e "$file.finish" || !-e $0 || time > $^T + 120) {
  my $asked = -e "$file.ping";
  sigprocmask(SIG_SETMASK, $none);
  select(undef, undef, undef, 0.02);
  sigprocmask(SIG_SETMASK, $all);
  unlink("$file.ping") if $asked;
}
)perl";

}  // namespace

SignalTools::SignalTools() {
  files.write("tool", signal_tool_source);
  permissions(files / "tool", std::filesystem::perms::all);
}

ProcessOptions SignalTools::options(EnvChanges more) const {
  more.insert({{"TOOL", files / "tool"}, {"SHELL", "/bin/sh"}, {"LC_ALL", "C"}});
  return {.env = std::move(more), .cwd = files.path()};
}

boost::test_tools::assertion_result SignalTools::starts(const std::string& name) const {
  boost::test_tools::assertion_result result(
      eventually([&] { return !files.read(name + ".pid").empty(); }, 2 * a_generous_moment));
  result.message() << "the tool \"" << name << "\" did not start";
  return result;
}

boost::test_tools::assertion_result SignalTools::gets(const std::string& name, int signal,
                                                      std::chrono::milliseconds bound) const {
  const auto arrived = [&] { return std::ranges::count(signals(name), signal) > 0; };
  boost::test_tools::assertion_result result(
      eventually([&] { return arrived() || !is_running(name); }, bound) && arrived());
  result.message() << fmt::format("the tool \"{}\" got [{}], and not {}", name, fmt::join(signals(name), " "),
                                  signal);
  return result;
}

bool SignalTools::ends(const std::string& name, std::chrono::milliseconds bound) const {
  return eventually([&] { return !is_running(name); }, bound);
}

Signals SignalTools::signals(const std::string& name) const {
  Signals noted;
  for (const std::string& line : files.lines(name + ".signals")) noted.push_back(std::stoi(line));
  return noted;
}

Signals SignalTools::settled_signals(const std::string& name) const {
  files.write(name + ".ping");
  BOOST_TEST(eventually([&] { return !files.has(name + ".ping") || !is_running(name); }, a_generous_moment));
  return signals(name);
}

bool SignalTools::is_running(const std::string& name) const {
  const OpenFd file(must_succeed(open((files / (name + ".alive")).c_str(), O_RDONLY | O_CLOEXEC), "open"));
  return flock(file.get(), LOCK_SH | LOCK_NB) != 0;
}

boost::test_tools::assertion_result SignalTools::gone_before_next_holder(const LockClient& client,
                                                                         const std::string& name) const {
  const std::string alive = files / (name + ".alive");
  return client.call({"run", "--timeout=40s", "deploy", "--", "flock", "-sn", alive, "true"}).exited(0);
}

}  // namespace holdfast::testing
