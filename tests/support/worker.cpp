#include "support/worker.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <nlohmann/json.hpp>

namespace holdfast::testing {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Launch, program, arguments, environment, folder)

namespace {

constexpr int still_running = -1;
constexpr int worker_socket = 3;

int start_child(const std::string& files) {
  const auto launch = nlohmann::json::from_cbor(read_file(files + "/launch")).get<Launch>();
  const ReadyLaunch ready(launch);
  const OpenFd in(open((files + "/in").c_str(), O_RDONLY));
  const OpenFd out(open_capture(files + "/out"));
  const OpenFd err(open_capture(files + "/err"));
  const pid_t child = fork();
  if (child == 0) ready.become({in.get(), out.get(), err.get()});
  return child;
}

int reap_child(pid_t child) {
  int status = 0;
  return waitpid(child, &status, WNOHANG) == child ? exit_code_in(status) : still_running;
}

/// A request is the folder of a child to start, or the id of one to ask about. It ends with the test.
[[noreturn]] void work(int socket) {
  setsid();
  prctl(PR_SET_NAME, "Runner.Worker");
  // The test framework's own handler would take a child's failure for the test's.
  std::signal(SIGCHLD, SIG_DFL);
  dup2(socket, worker_socket);
  closefrom(worker_socket + 1);
  std::array<char, 4096> bytes{};
  for (ssize_t size = 0; (size = recv(worker_socket, bytes.data(), bytes.size(), 0)) > 0;) {
    const std::string request(bytes.data(), size);
    const int answer = request.starts_with('/') ? start_child(request) : reap_child(std::stoi(request));
    send(worker_socket, &answer, sizeof answer, MSG_NOSIGNAL);
  }
  kill(0, SIGKILL);
  _exit(0);
}

}  // namespace

Worker::Worker() {
  std::array<int, 2> ends{};
  must_succeed(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  socket_.reset(ends[0]);
  const OpenFd workers_end(ends[1]);
  pid_ = must_succeed(fork(), "fork");
  if (pid_ == 0) work(workers_end.get());
}

Worker::~Worker() {
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);  // It may not have made its group yet.
  waitpid(pid_, nullptr, 0);
}

pid_t Worker::start(const Launch& launch, const ScratchDir& files) {
  std::string bytes;
  nlohmann::json::to_cbor(nlohmann::json(launch), bytes);
  files.write("launch", bytes);
  return must_succeed(ask(files.path()), "fork in the worker");
}

std::optional<int> Worker::exit_code_of(pid_t child) {
  const int answer = ask(std::to_string(child));
  return answer == still_running ? std::nullopt : std::optional(answer);
}

int Worker::ask(const std::string& request) {
  // A worker that a test has killed knows nothing of its children.
  int answer = still_running;
  send(socket_.get(), request.data(), request.size(), MSG_NOSIGNAL);
  while (recv(socket_.get(), &answer, sizeof answer, 0) < 0 && errno == EINTR) continue;
  return answer;
}

}  // namespace holdfast::testing
