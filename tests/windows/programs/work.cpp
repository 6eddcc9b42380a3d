// What the tests do with sh on Linux, and what they cannot do from Node. With no arguments it is `true`.
#include <windows.h>

#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <wincrypt.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <vector>

namespace {

using Words = std::vector<std::string>;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// The suites look for the process in Linux's table. Wine lets a program make Linux's system calls.
long long linux_process_id() {
  long long id = 39;
  asm volatile("syscall" : "+a"(id) : : "rcx", "r11", "memory");
  return id;
}

int stay_until_input_ends() {
  std::fflush(stdout);
  while (std::getchar() != EOF) continue;
  return 0;
}

/// With an argument, it ignores Ctrl-C.
int report_and_stay(const Words& arguments) {
  if (!arguments.empty()) SetConsoleCtrlHandler(nullptr, TRUE);
  std::printf("%lld\n%s\n%s\n%s\nholding\n", linux_process_id(), variable("HOLDFAST_FENCE").c_str(),
              variable("HOLDFAST_SLOT").c_str(), variable("HOLDFAST_KEY").c_str());
  return stay_until_input_ends();
}

void append(const std::string& file, const std::string& text) {
  std::ofstream(file, std::ios::app | std::ios::binary) << text;
}

int take_turn(const Words& arguments) {
  const std::string fence = variable("HOLDFAST_FENCE");
  const std::string who =
      arguments.at(1) + " " + fence.substr(0, fence.find_first_not_of("0123456789")) + "\n";
  append(arguments.at(0), "in " + who);
  Sleep(static_cast<DWORD>(1000 * std::stod(arguments.at(2))));
  append(arguments.at(0), "out " + who);
  return 0;
}

int count_run(const Words& arguments) {
  append(arguments.at(0), "\n");
  std::fwrite("a\0\377", 1, 3, stdout);
  return 0;
}

int write_numbers(const Words& /*arguments*/) {
  std::ofstream out("out", std::ios::binary);
  for (int number = 1; number <= 100000; ++number) out << number << '\n';
  return 0;
}

/// The first two arguments are sh's own name and Linux's name for the binary.
int release_and_stay(const Words& arguments) {
  const std::string binary = variable("HOLDFAST_TEST_WINDOWS_BINARY");
  const std::string key = variable("HOLDFAST_KEY");
  std::vector<const char*> words{"holdfast"};
  for (std::size_t index = 2; index < arguments.size(); ++index) words.push_back(arguments[index].c_str());
  words.insert(words.end(), {key.c_str(), nullptr});
  if (_spawnv(_P_WAIT, binary.c_str(), words.data()) != 0) return 1;
  std::puts("released");
  return stay_until_input_ends();
}

/// Presses Ctrl-C, or with a second argument Ctrl-Break, at the console of a process.
int press_key(const Words& arguments) {
  FreeConsole();
  if (AttachConsole(std::stoul(arguments.at(0))) == 0) return 1;
  SetConsoleCtrlHandler([](DWORD /*event*/) { return TRUE; }, TRUE);
  return GenerateConsoleCtrlEvent(arguments.size() > 1 ? CTRL_BREAK_EVENT : CTRL_C_EVENT, 0) != 0 ? 0 : 1;
}

/// Starts a process that sleeps, prints its id and leaves it. It has no environment, as under Git's bash.
int leave_orphan(const Words& arguments) {
  std::wstring line = L"work sleep";
  std::wstring variables(2, L'\0');
  std::wstring program(MAX_PATH, L'\0');
  GetModuleFileNameW(nullptr, program.data(), MAX_PATH);
  STARTUPINFOW startup{.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES};
  PROCESS_INFORMATION started{};
  const DWORD flags = CREATE_UNICODE_ENVIRONMENT | (arguments.empty() ? 0 : DETACHED_PROCESS);
  if (CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, FALSE, flags, variables.data(), nullptr,
                     &startup, &started) == 0)
    return 1;
  WaitForSingleObject(started.hProcess, 500);
  std::printf("orphan %lu\n", started.dwProcessId);
  return 0;
}

int sleep_two_minutes(const Words& /*arguments*/) {
  Sleep(120'000);
  return 0;
}

/// Adds the certificate in a PEM file to the machine's root store, which under wine is the scratch prefix's.
int trust_certificate(const Words& arguments) {
  const std::wstring file(arguments.at(0).begin(), arguments.at(0).end());
  const void* certificate = nullptr;
  if (CryptQueryObject(CERT_QUERY_OBJECT_FILE, file.c_str(), CERT_QUERY_CONTENT_FLAG_CERT,
                       CERT_QUERY_FORMAT_FLAG_ALL, 0, nullptr, nullptr, nullptr, nullptr, nullptr,
                       &certificate) == 0)
    return 1;
  HCERTSTORE roots = CertOpenStore(CERT_STORE_PROV_SYSTEM_W, 0, 0, CERT_SYSTEM_STORE_LOCAL_MACHINE, L"ROOT");
  const BOOL is_added = CertAddCertificateContextToStore(roots, static_cast<PCCERT_CONTEXT>(certificate),
                                                         CERT_STORE_ADD_ALWAYS, nullptr);
  return CertCloseStore(roots, 0) != 0 && is_added != 0 ? 0 : 1;
}

/// As a stand-in for a shell, it shows its command line and the script that its last argument names.
int show_script(const std::string& last) {
  const bool is_dotted = last.starts_with(". '");
  const std::ifstream script(is_dotted ? last.substr(3, last.size() - 4) : last, std::ios::binary);
  std::cout << GetCommandLineA() << '\n' << script.rdbuf();
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  _setmode(_fileno(stdout), _O_BINARY);
  const std::map<std::string, std::function<int(const Words&)>> jobs{
      {"stay", report_and_stay},     {"turn", take_turn},
      {"count-run", count_run},      {"numbers", write_numbers},
      {"release", release_and_stay}, {"press", press_key},
      {"orphan", leave_orphan},      {"sleep", sleep_two_minutes},
      {"trust", trust_certificate},  {"fail", [](const Words& /*arguments*/) { return 3; }}};
  if (argc < 2) return 0;
  return argv[1][0] == '-' ? show_script(argv[argc - 1]) : jobs.at(argv[1])({argv + 2, argv + argc});
}
