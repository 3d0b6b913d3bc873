#include "inprocess/preload/held_variables.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "common/discovery/module.h"
#include "common/model/domains.h"
#include "inprocess/preload/variables.h"
#include "inprocess/support/system.h"

namespace furrow::preload {
namespace {

constexpr std::string_view kHeld = "FURROW_HELD_";

FURROW_SPARSE constinit std::array<char, 4 * PATH_MAX> held_entries{};
constinit bool holds_for_python = false;

bool is_python(std::string_view name) {
  return name.starts_with("python") &&
         name.find_first_not_of("0123456789.t", sizeof "python" - 1) == name.npos;
}

// These load no runtime themselves.
bool only_starts_programs(std::string_view name) {
  constexpr std::string_view kNames[] = {"sh",  "bash", "dash", "ash",  "zsh",  "ksh",
                                         "csh", "tcsh", "fish", "make", "gmake"};
  return std::ranges::count(kNames, name) != 0;
}

template <typename Test>
void release_those(Test is_chosen) {
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (!is_chosen(*entry)) continue;
    if (char* const plain = released(*entry, environ)) *entry = plain;
  }
}

}  // namespace

bool is_held(const char* entry) {
  return std::ranges::all_of(kHeld, [&entry](char letter) { return *entry++ == letter; });
}

char* released(char* entry, char* const* environment) {
  const std::string_view plain = entry + kHeld.size();
  const std::string_view variable(plain.data(), std::min(plain.find('='), plain.size()));
  return entry_of(variable, environment) == nullptr ? entry + kHeld.size() : nullptr;
}

void hold_variables_in_interpreter() {
  release_those(is_held);  // after an exec that Furrow did not see
  const std::string_view name = program_invocation_short_name;
  holds_for_python = is_python(name);
  if (!holds_for_python && !only_starts_programs(name)) return;
  const std::string_view folder = own_module().folder();
  char* room = held_entries.data();
  for (const DomainSpec& domain : kDomains) {
    char** const entry = domain.variable != nullptr ? entry_of(domain.variable, environ) : nullptr;
    if (entry == nullptr) continue;
    const std::string_view text = *entry;
    if (folder_of(value_in(*entry, domain.variable)) != folder ||
        std::ssize(kHeld) + std::ssize(text) >= held_entries.end() - room)
      continue;
    *entry = room;
    room = std::ranges::copy(text, std::ranges::copy(kHeld, room).out).out + 1;
  }
}

void release_variables_in_python() {
  if (!holds_for_python) return;
  holds_for_python = false;
  // Any other text may be the program's to free.
  release_those([](const char* entry) {
    return reinterpret_cast<uintptr_t>(entry) - reinterpret_cast<uintptr_t>(held_entries.data()) <
           held_entries.size();
  });
}

}  // namespace furrow::preload
