#include "end-to-end/wrapped_scene.h"

#include <fmt/core.h>

#include "support/project_paths.h"
#include "support/text.h"

namespace holdfast::testing {

WrappedScene::WrappedScene(const std::string& wrapper)
    : options_(tools.options({{"WRAP", wrapper}, {"HOLDFAST_STORE", store.url}})) {
  // `$WRAP` is not quoted, so its words must have no spaces, wherever the checkout is.
  create_symlink(holdfast_binary(), tools.files / "holdfast");
  tools.files.write("ask", R"(echo $$ >"$1.pid"; read -r line && echo "$line" >"$1")");
}

std::string WrappedScene::outcome_of(const std::string& line) const {
  const Finished result = run_process({"bash", "-c", line}, options_);
  return fmt::format("{}{}exit {}", result.out, result.err, result.exit_code);
}

Process WrappedScene::start(const std::string& wrapped_words) const {
  return Process({"sh", "-c", "exec $WRAP " + wrapped_words}, options_);
}

TerminalSession& WrappedScene::terminal() {
  if (!terminal_) BOOST_TEST_REQUIRE(terminal_.emplace(options_).shows("prompt> "));
  return *terminal_;
}

std::string WrappedScene::answer(const std::string& name, const std::string& line) {
  if (!tools.starts(name)) return "no prompt";
  terminal().type(line + "\n");
  const bool was_read = eventually([&] { return !tools.files.read(name).empty(); }, a_generous_moment);
  return was_read ? trim(tools.files.read(name)) : "nothing";
}

std::string WrappedScene::last_exit_code() {
  BOOST_TEST_REQUIRE(terminal().shows("prompt> "));
  terminal().type("echo $? >exit-code\n");
  BOOST_TEST_REQUIRE(terminal().shows("prompt> "));
  return trim(tools.files.read("exit-code"));
}

void expect_as_under_flock(const std::string& under_flock,
                           const std::function<std::string(WrappedScene&)>& play) {
  WrappedScene with_flock("flock --no-fork lock-file");
  const std::string seen_under_flock = play(with_flock);
  BOOST_TEST_REQUIRE(seen_under_flock == under_flock);

  WrappedScene with_holdfast("./holdfast run -q deploy --");
  const std::string seen_under_holdfast = play(with_holdfast);
  BOOST_TEST_REQUIRE(seen_under_holdfast == seen_under_flock);
  BOOST_TEST(with_holdfast.store.client.gets_soon("deploy"));
}

void expect_as_under_flock(const std::string& under_flock, const std::string& line) {
  BOOST_TEST_INFO_SCOPE(line);
  expect_as_under_flock(under_flock, [&](const WrappedScene& scene) { return scene.outcome_of(line); });
}

}  // namespace holdfast::testing
