#include "inprocess/preload/child_environment.h"

#include <unistd.h>

#include <algorithm>
#include <span>

#include "common/discovery/module.h"
#include "inprocess/preload/held_variables.h"
#include "inprocess/preload/variables.h"
#include "inprocess/recorder/session.h"

namespace furrow::preload {
namespace {

constexpr std::string_view kPreloads = "LD_PRELOAD=";

constinit std::string_view private_folder;

// The system's own programs have the libraries that they need, and the search would slow each of
// them. An interpreter opens the user's.
bool may_need_roctx(std::string_view program) {
  const std::string_view folder = folder_of(program);
  return (folder != "/usr/bin/" && folder != "/bin/" && folder != "/usr/sbin/" &&
          folder != "/sbin/") ||
         file_name_of(program).starts_with("python");
}

std::string_view folder_for(const StartupItem& item) {
  return item.is_in_private_folder ? private_folder : "";
}

bool drop_end(std::string_view& text, std::string_view end) {
  const bool has_it = text.ends_with(end);
  if (has_it) text.remove_suffix(end.size());
  return has_it;
}

// Whether the entry ended with the item, which is then cut off.
bool drop_item(std::string_view& entry, const StartupItem& item) {
  std::string_view rest = entry;
  if (!rest.starts_with(item.prefix) || !drop_end(rest, item.text) ||
      !drop_end(rest, folder_for(item)) || (rest != item.prefix && !drop_end(rest, ":")))
    return false;
  entry = rest;
  return true;
}

void remove_item(const StartupItem& item) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (**entry != item.prefix[0]) continue;
    std::string_view text = *entry;
    if (drop_item(text, item)) {
      if (text != item.prefix) {
        (*entry)[text.size()] = '\0';
        return;
      }
      // Not unsetenv, which moves the list's end: some runtimes find the auxiliary vector by that.
      std::copy_backward(environ, entry, entry + 1);
      ++environ;
      return;
    }
    if (drop_end(text, item.if_was_empty) && drop_item(text, item)) {
      (*entry)[text.size()] = '\0';
      return;
    }
  }
}

}  // namespace

void remove_startup_items() {
  private_folder = own_module().folder();
  remove_item(kRoctxItem);
  remove_item(kAsanItem);
}

ChildEnvironment::ChildEnvironment(char* const* given) : given_(given) {
  while (given != nullptr && given[given_count_] != nullptr)
    has_held_ |= is_held(given[given_count_++]);
}

ChildEnvironment::ChildEnvironment(const char* program, char* const* given,
                                   std::string_view refused)
    : ChildEnvironment(given) {
  const char* const entry = last_entry_of("LD_PRELOAD", given);
  const std::string_view preloads = entry != nullptr ? entry : "";
  // Without the preloaded library, the child would keep the items for good.
  if (preloads.find(FURROW_PRELOAD_FILE) == preloads.npos || private_folder.empty()) return;

  if (!refused.empty()) {
    const bool is_first = refused.begin() == preloads.begin() + kPreloads.size();
    add({entry,
         {{{preloads.begin(), refused.begin() - (is_first ? 0 : 1)},
           {refused.end(), preloads.end()}}}});
    return;
  }
  if (may_need_roctx(program) &&
      (!recorder::session::join() || recorder::session::settings().offers_roctx))
    add_item(kRoctxItem);
  add_item(kAsanItem);
}

void ChildEnvironment::add(const Change& change) {
  changes_[change_count_++] = change;
  for (const std::string_view part : change.parts) text_bytes_ += part.size();
  ++text_bytes_;
}

void ChildEnvironment::add_item(const StartupItem& item) {
  const char* const entry = last_entry_of(item.variable(), given_);
  const std::string_view old = entry != nullptr ? entry : item.prefix;
  if (std::string_view text = old;
      drop_item(text, item) || (drop_end(text, item.if_was_empty) && drop_item(text, item)))
    return;
  const bool is_empty = old == item.prefix;
  add({entry,
       {old, is_empty ? "" : ":", folder_for(item), item.text,
        is_empty && entry != nullptr ? item.if_was_empty : ""}});
}

void ChildEnvironment::write(char** entries, char* text) const {
  const std::span changes(changes_.data(), change_count_);
  for (char* entry : std::span(given_, given_count_)) {
    if (is_held(entry)) entry = released(entry, given_);
    if (entry == nullptr) continue;
    if (std::ranges::find(changes, entry, &Change::replaced) == changes.end()) *entries++ = entry;
  }
  for (const Change& change : changes) {
    char* const entry = text;
    for (const std::string_view part : change.parts) text = std::ranges::copy(part, text).out;
    *text++ = '\0';
    if (entry != kPreloads) *entries++ = entry;
  }
  *entries = nullptr;
}

}  // namespace furrow::preload
