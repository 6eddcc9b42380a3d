#include "os/windows/this_user.h"

#include <aclapi.h>
#include <fmt/core.h>
#include <sddl.h>

#include <array>

#include "os/system.h"

namespace holdfast {
namespace {

/// Empty on failure.
std::string text_of_user(PSID user) {
  char* written = nullptr;
  if (ConvertSidToStringSidA(user, &written) == 0) return {};
  std::string text = written;
  LocalFree(written);
  return text;
}

/// Empty on failure.
std::string user_of(HANDLE process) {
  HANDLE opened = nullptr;
  if (OpenProcessToken(process, TOKEN_QUERY, &opened) == 0) return {};
  const Handle token(opened);
  alignas(TOKEN_USER) std::array<char, sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE> room{};
  DWORD size = 0;
  if (GetTokenInformation(token.get(), TokenUser, room.data(), room.size(), &size) == 0) return {};
  return text_of_user(reinterpret_cast<TOKEN_USER*>(room.data())->User.Sid);
}

bool is_this_user(const std::string& user) { return !user.empty() && user == user_of(GetCurrentProcess()); }

}  // namespace

SECURITY_ATTRIBUTES* for_this_user_only() {
  static SECURITY_ATTRIBUTES attributes = [] {
    // The owner is named, since what an administrator makes would belong to all administrators.
    const std::string rights = fmt::format("O:{0}D:P(A;;GA;;;{0})", user_of(GetCurrentProcess()));
    SECURITY_ATTRIBUTES made{.nLength = sizeof made};
    if (ConvertStringSecurityDescriptorToSecurityDescriptorA(rights.c_str(), SDDL_REVISION_1,
                                                             &made.lpSecurityDescriptor, nullptr) != 0)
      return made;
    note_failure();
    throw system_failure(Fault::unusable, "find out which user this is");
  }();
  return &attributes;
}

bool is_owned_by_this_user(const Handle& object) {
  PSID owner = nullptr;
  PSECURITY_DESCRIPTOR whole = nullptr;
  if (GetSecurityInfo(object.get(), SE_KERNEL_OBJECT, OWNER_SECURITY_INFORMATION, &owner, nullptr, nullptr,
                      nullptr, &whole) != ERROR_SUCCESS)
    return false;
  const bool is_ours = owner != nullptr && is_this_user(text_of_user(owner));
  LocalFree(whole);
  return is_ours;
}

bool runs_as_this_user(DWORD process_id) {
  const Handle process(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, process_id));
  return process && is_this_user(user_of(process.get()));
}

}  // namespace holdfast
