// Signals, the terminal and streams behave under `holdfast run` as under `flock --no-fork`.
#include <fmt/format.h>
#include <boost/test/unit_test.hpp>

#include <csignal>

#include "end-to-end/odd_streams.h"
#include "end-to-end/wrapped_scene.h"
#include "support/needs.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(like_flock, *needs("flock") * needs("perl"))

constexpr const char* ctrl_c = "\x03";
constexpr const char* ctrl_z = "\x1a";

std::string listed(const Signals& signals) { return fmt::format("[{}]", fmt::join(signals, " ")); }

BOOST_AUTO_TEST_CASE(a_pipeline_carries_the_data_and_each_exit_code) {
  expect_as_under_flock(
      "ONE\n0 3 0\naside\nexit 0",
      "echo one | $WRAP sh -c 'tr a-z A-Z; echo aside >&2; exit 3' | cat; echo ${PIPESTATUS[*]}");
}

BOOST_AUTO_TEST_CASE(input_that_the_command_does_not_read_is_left_for_the_next) {
  expect_as_under_flock("two\nexit 0", R"(printf 'one\ntwo\n' | { $WRAP sh -c 'read -r line'; cat; })");
}

BOOST_AUTO_TEST_CASE(the_command_is_in_the_callers_process_group_and_session) {
  expect_as_under_flock("same\nexit 0", R"sh(ids() { "$@" cut -d' ' -f5,6 /proc/self/stat; }
                                             [ "$(ids)" = "$(ids $WRAP)" ] && echo same)sh");
}

BOOST_AUTO_TEST_CASE(the_command_runs_whichever_streams_are_closed) {
  for (const std::string closed : {"<&-", ">&-", "2>&-", ">&- 2>&-", "<&- >&-", "<&- >&- 2>&-"})
    expect_as_under_flock("0\nran\nexit 0", "$WRAP touch ran " + closed + "; echo $?; ls ran");
}

BOOST_AUTO_TEST_CASE(a_write_to_a_closed_stream_fails) {
  expect_as_under_flock("exit 9", "$WRAP sh -c 'echo lost 2>/dev/null || exit 9' >&-");
  expect_as_under_flock("exit 9", "$WRAP sh -c 'echo lost >&2 || exit 9' 2>&-");
}

BOOST_AUTO_TEST_CASE(a_write_to_a_full_stream_fails) {
  expect_as_under_flock("cat: write error: No space left on device\nexit 1",
                        "echo lost | $WRAP cat >/dev/full");
  expect_as_under_flock("kept\nexit 9", "$WRAP sh -c 'echo kept; echo lost >&2 || exit 9' 2>/dev/full");
}

BOOST_AUTO_TEST_CASE(a_broken_pipe_ends_the_command_in_silence) {
  expect_as_under_flock("y\n141 0\nexit 0", "$WRAP yes | head -1; echo ${PIPESTATUS[*]}");
  expect_as_under_flock("141\nexit 0", "exec 3> >(:); wait $!; $WRAP sh -c 'echo lost >&2' 2>&3; echo $?");
}

BOOST_AUTO_TEST_CASE(term_ends_a_command_whose_output_nobody_reads) {
  expect_as_under_flock("143", [](const WrappedScene& scene) {
    const UnreadPipe pipe;
    Process wrapper = scene.start("yes >" + pipe.path() + " 2>&1");
    BOOST_TEST_REQUIRE(pipe.fills_up());
    wrapper.signal(SIGTERM);
    return std::to_string(wrapper.wait(a_generous_moment).exit_code);
  });
}

/// Each signal is sent once the one before has arrived, so one that came twice would show.
void expect_each_to_arrive_once(const Signals& signals) {
  expect_as_under_flock(listed(signals) + ", exit 0", [&](const WrappedScene& scene) {
    Process wrapper = scene.start("$TOOL tool");
    BOOST_TEST_REQUIRE(scene.tools.starts("tool"));
    for (const int signal : signals) {
      wrapper.signal(signal);
      if (!scene.tools.gets("tool", signal)) return listed(scene.tools.signals("tool"));
    }
    const Signals noted = scene.tools.settled_signals("tool");
    scene.tools.finish("tool");
    return fmt::format("{}, exit {}", listed(noted), wrapper.wait(a_generous_moment).exit_code);
  });
}

BOOST_AUTO_TEST_CASE(each_ordinary_signal_arrives_once) {
  expect_each_to_arrive_once({SIGHUP, SIGINT, SIGQUIT, SIGUSR1, SIGUSR2, SIGTERM, SIGALRM, SIGSTKFLT, SIGURG,
                              SIGXCPU, SIGVTALRM, SIGPROF, SIGWINCH, SIGIO, SIGPWR});
}

BOOST_AUTO_TEST_CASE(each_real_time_signal_arrives_once) {
  // The static binary's C library keeps the first one for itself.
  Signals signals;
  for (int signal = SIGRTMIN + 1; signal <= SIGRTMAX; ++signal) signals.push_back(signal);
  expect_each_to_arrive_once(signals);
}

BOOST_AUTO_TEST_CASE(each_job_control_signal_arrives_once) {
  expect_each_to_arrive_once({SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU});
}

BOOST_AUTO_TEST_CASE(each_signal_that_usually_reports_a_crash_arrives_once) {
  expect_each_to_arrive_once({SIGABRT, SIGTRAP, SIGSYS, SIGILL, SIGFPE, SIGBUS, SIGSEGV});
}

BOOST_AUTO_TEST_CASE(each_signal_that_the_wrapper_could_have_caused_itself_arrives_once) {
  expect_each_to_arrive_once({SIGPIPE, SIGXFSZ, SIGCHLD});
}

BOOST_AUTO_TEST_CASE(a_command_that_dies_of_a_signal_gives_128_and_its_number) {
  for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGUSR2, SIGALRM, SIGRTMIN + 1}) {
    expect_as_under_flock(fmt::format("[{}], exit {}", signal, 128 + signal), [&](const WrappedScene& scene) {
      Process wrapper = scene.start("$TOOL tool fragile");
      BOOST_TEST_REQUIRE(scene.tools.starts("tool"));
      wrapper.signal(signal);
      const Finished result = wrapper.wait(a_generous_moment);
      return fmt::format("{}, exit {}{}", listed(scene.tools.signals("tool")), result.exit_code, result.err);
    });
  }
}

BOOST_AUTO_TEST_CASE(a_signal_to_the_whole_group_reaches_each_process_once) {
  for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGRTMIN + 1}) {
    const auto expected = fmt::format("command [{0} {1}], child [{0}]", signal, SIGUSR2);
    expect_as_under_flock(expected, [&](const WrappedScene& scene) {
      const SignalTools& tools = scene.tools;
      Process wrapper = scene.start("sh -c '$TOOL child & exec $TOOL command'");
      for (const char* name : {"command", "child"}) BOOST_TEST_REQUIRE(tools.starts(name));
      kill(-wrapper.pid(), signal);
      BOOST_TEST_REQUIRE(tools.gets("command", signal));
      // A copy of the first signal would be passed on ahead of this one.
      wrapper.signal(SIGUSR2);
      BOOST_TEST_REQUIRE(tools.gets("command", SIGUSR2));
      std::string seen = fmt::format("command {}, child {}", listed(tools.settled_signals("command")),
                                     listed(tools.settled_signals("child")));
      for (const char* name : {"child", "command"}) tools.finish(name);
      wrapper.wait(a_generous_moment);
      return seen;
    });
  }
}

BOOST_AUTO_TEST_CASE(a_signal_to_the_group_does_not_swallow_the_same_one_to_the_wrapper) {
  expect_as_under_flock(listed({SIGTERM, SIGXCPU, SIGTERM}), [](const WrappedScene& scene) {
    const SignalTools& tools = scene.tools;
    Process wrapper = scene.start("$TOOL tool");
    BOOST_TEST_REQUIRE(tools.starts("tool"));
    kill(-wrapper.pid(), SIGTERM);
    BOOST_TEST_REQUIRE(tools.gets("tool", SIGTERM));
    // Its number is higher, so it comes second even if the wrapper gets the two together.
    wrapper.signal(SIGXCPU);
    BOOST_TEST_REQUIRE(tools.gets("tool", SIGXCPU));
    wrapper.signal(SIGTERM);
    BOOST_TEST(eventually([&] { return tools.signals("tool").size() >= 3; }, a_generous_moment));
    const Signals noted = tools.settled_signals("tool");
    tools.finish("tool");
    wrapper.wait(a_generous_moment);
    return listed(noted);
  });
}

/// A script runs the tool and then a next command. Someone presses Ctrl-C while the tool runs.
void expect_after_ctrl_c(const std::string& shell, const std::string& tool, const std::string& expected) {
  expect_as_under_flock(expected, [&](WrappedScene& scene) {
    scene.terminal().type(fmt::format("{} -c '$WRAP $TOOL {}; touch next'\n", shell, tool));
    BOOST_TEST_REQUIRE(scene.tools.starts("tool"));
    scene.terminal().type(ctrl_c);
    BOOST_TEST_REQUIRE(scene.tools.gets("tool", SIGINT));
    const Signals noted = scene.tools.settled_signals("tool");
    scene.tools.finish("tool");
    const std::string code = scene.last_exit_code();
    return fmt::format("{}, exit {}, {}", listed(noted), code,
                       scene.tools.files.has("next") ? "went on" : "ended");
  });
}

BOOST_AUTO_TEST_CASE(ctrl_c_ends_a_calling_sh_script_whose_tool_dies_of_it) {
  expect_after_ctrl_c("sh", "tool fragile", "[2], exit 130, ended");
}

BOOST_AUTO_TEST_CASE(ctrl_c_ends_a_calling_bash_script_whose_tool_dies_of_it) {
  expect_after_ctrl_c("bash", "tool fragile", "[2], exit 130, ended");
}

BOOST_AUTO_TEST_CASE(ctrl_c_ends_a_calling_sh_script_whose_tool_catches_it) {
  expect_after_ctrl_c("sh", "tool", "[2], exit 130, ended");
}

// Bash takes it that a command which did not die of INT has made its own use of the key.
BOOST_AUTO_TEST_CASE(a_calling_bash_script_goes_on_if_its_tool_catches_ctrl_c) {
  expect_after_ctrl_c("bash", "tool", "[2], exit 0, went on");
}

BOOST_AUTO_TEST_CASE(a_pager_reads_the_terminal_after_the_command_has) {
  expect_as_under_flock("command read yes, pager read quit", [](WrappedScene& scene) {
    scene.terminal().type(
        "$WRAP sh -c 'sh ask prompt; echo page; exec $TOOL tool' |"
        " { read -r page; sh ask pager </dev/tty; }\n");
    const std::string by_command = scene.answer("prompt", "yes");
    const std::string by_pager = scene.answer("pager", "quit");
    scene.tools.finish("tool");
    return fmt::format("command read {}, pager read {}", by_command, by_pager);
  });
}

BOOST_AUTO_TEST_CASE(a_calling_script_reads_the_terminal_while_the_command_runs) {
  expect_as_under_flock("yes", [](WrappedScene& scene) {
    scene.terminal().type(
        "bash -c '$WRAP $TOOL tool </dev/tty & until [ -s tool.pid ]; do sleep .02; done; sh ask caller; "
        "wait'\n");
    std::string by_caller = scene.answer("caller", "yes");
    scene.tools.finish("tool");
    return by_caller;
  });
}

BOOST_AUTO_TEST_CASE(ctrl_z_suspends_the_command_and_fg_resumes_it) {
  for (const std::string line :
       {"$WRAP sh ask prompt", "$WRAP sh ask prompt | sh -c 'echo $$ >reader.pid; exec cat'",
        "sh -c '$WRAP sh ask prompt; exit'"}) {
    BOOST_TEST_INFO_SCOPE(line);
    expect_as_under_flock("suspended, read yes, exit 0", [&](WrappedScene& scene) {
      scene.terminal().type(line + "\n");
      BOOST_TEST_REQUIRE(scene.tools.starts("prompt"));
      // A member of the pipeline that has not started yet would miss the key.
      if (contains(line, "reader")) BOOST_TEST_REQUIRE(scene.tools.starts("reader"));
      const std::string stat = fmt::format("/proc/{}/stat", scene.tools.pid("prompt"));
      scene.terminal().type(ctrl_z);
      BOOST_TEST_REQUIRE(scene.terminal().shows("Stopped"));
      BOOST_TEST_REQUIRE(scene.terminal().shows("prompt> "));
      const bool suspended = eventually([&] { return contains(read_file(stat), ") T "); }, a_generous_moment);
      scene.terminal().type("fg\n");
      BOOST_TEST_REQUIRE(scene.terminal().shows("ask prompt"));
      const std::string read = scene.answer("prompt", "yes");
      return fmt::format("{}, read {}, exit {}", suspended ? "suspended" : "running", read,
                         scene.last_exit_code());
    });
  }
}

BOOST_AUTO_TEST_CASE(ctrl_z_suspends_nothing_if_the_command_catches_it) {
  expect_as_under_flock(listed({SIGTSTP}) + ", exit 0", [](WrappedScene& scene) {
    scene.terminal().type("$WRAP $TOOL tool\n");
    BOOST_TEST_REQUIRE(scene.tools.starts("tool"));
    scene.terminal().type(ctrl_z);
    BOOST_TEST_REQUIRE(scene.tools.gets("tool", SIGTSTP));
    const Signals noted = scene.tools.settled_signals("tool");
    scene.tools.finish("tool");
    return fmt::format("{}, exit {}", listed(noted), scene.last_exit_code());
  });
}

BOOST_AUTO_TEST_CASE(a_command_that_suspends_itself_gives_the_shell_its_prompt_back) {
  expect_as_under_flock("read yes, exit 0", [](WrappedScene& scene) {
    scene.terminal().type("$WRAP sh -c 'kill -TSTP $$; exec sh ask prompt'\n");
    BOOST_TEST_REQUIRE(scene.terminal().shows("Stopped"));
    BOOST_TEST_REQUIRE(scene.terminal().shows("prompt> "));
    scene.terminal().type("fg\n");
    const std::string read = scene.answer("prompt", "yes");
    return fmt::format("read {}, exit {}", read, scene.last_exit_code());
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
