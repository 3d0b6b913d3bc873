#include "preload/child_environment.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "preload/own_library.h"
#include "probe/loaded_library.h"
#include "probe/session.h"

namespace furrow::preload {
namespace {

constexpr std::string_view kSearchPath = "LD_LIBRARY_PATH=";
constexpr std::string_view kPreloads = "LD_PRELOAD=";
constexpr std::string_view kRoctxFolder = "rocm/roctx-only";

constinit std::string_view private_folder;

// The system's own programs have the libraries that they need, and the search would slow each of
// them. An interpreter opens the user's.
bool may_need_roctx(std::string_view program) {
  const std::string_view folder = probe::folder_of(program);
  return (folder != "/usr/bin/" && folder != "/bin/" && folder != "/usr/sbin/" &&
          folder != "/sbin/") ||
         probe::file_name_of(program).starts_with("python");
}

// Where in the entry Furrow's folder begins, if it is the last item. A slash after it says that the
// variable was set, and empty.
const char* lent_folder_in(std::string_view entry) {
  if (entry.ends_with('/')) entry.remove_suffix(1);
  if (!entry.starts_with(kSearchPath) || !entry.ends_with(kRoctxFolder)) return nullptr;
  entry.remove_suffix(kRoctxFolder.size());
  if (!entry.ends_with(private_folder)) return nullptr;
  entry.remove_suffix(private_folder.size());
  return entry.size() == kSearchPath.size() || entry.ends_with(':') ? entry.end() : nullptr;
}

}  // namespace

void take_back_roctx_folder() {
  private_folder = probe::folder_of(own_library());
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const char* const folder = **entry == 'L' ? lent_folder_in(*entry) : nullptr;
    if (folder == nullptr) continue;
    if (folder[-1] == ':') {
      (*entry)[folder - *entry - 1] = '\0';
    } else if (std::string_view(folder).ends_with('/')) {
      (*entry)[kSearchPath.size()] = '\0';
    } else {
      // Not unsetenv, which moves the list's end: some runtimes find the auxiliary vector by that.
      std::copy_backward(environ, entry, entry + 1);
      ++environ;
    }
    return;
  }
}

ChildEnvironment::ChildEnvironment(const char* program, char* const* given,
                                   std::string_view refused)
    : given_(given), refused_(refused) {
  const bool lends = !probe::session::join() || probe::session::settings().lends_roctx;
  if (given == nullptr || (refused.empty() && (!lends || !may_need_roctx(program)))) return;
  size_t count = 0;
  bool is_preloaded = false;  // or nothing would take the folder back
  for (; given[count] != nullptr; ++count) {
    const std::string_view entry = given[count];
    is_preloaded |= entry.starts_with(kPreloads) && entry.find(FURROW_PRELOAD_FILE) != entry.npos;
    if (entry.starts_with(refused.empty() ? kSearchPath : kPreloads)) changed_ = given[count];
  }
  const std::string_view old = changed_ != nullptr ? changed_ : kSearchPath;
  if (!is_preloaded || private_folder.empty() || lent_folder_in(old) != nullptr) return;
  entries_ = count + 2;
  text_bytes_ = old.size() + private_folder.size() + kRoctxFolder.size() + 2;
}

void ChildEnvironment::write(char** entries, char* text) const {
  const std::string_view old = changed_ != nullptr ? changed_ : kSearchPath;
  std::array<std::string_view, 5> parts = {old, old == kSearchPath ? "" : ":", private_folder,
                                           kRoctxFolder,
                                           changed_ != nullptr && old == kSearchPath ? "/" : ""};
  if (!refused_.empty()) {
    const bool is_first = refused_.begin() == old.begin() + kPreloads.size();
    parts = {{{old.begin(), refused_.begin() - (is_first ? 0 : 1)}, {refused_.end(), old.end()}}};
  }
  char* end = text;
  for (const std::string_view part : parts) end = std::ranges::copy(part, end).out;
  *end = '\0';

  for (char* const* entry = given_; *entry != nullptr; ++entry) {
    if (*entry != changed_) *entries++ = *entry;
  }
  if (text != kPreloads) *entries++ = text;
  *entries = nullptr;
}

}  // namespace furrow::preload
