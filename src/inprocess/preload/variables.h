// Reads the environment that an exec is given, which need not be this process's.
#pragma once

#include <string_view>

namespace furrow::preload {

// Null unless the entry sets that variable.
inline const char* value_in(const char* entry, std::string_view variable) {
  for (const char letter : variable) {
    if (*entry++ != letter) return nullptr;
  }
  return *entry == '=' ? entry + 1 : nullptr;
}

// The first that sets the variable, or null.
template <typename Entry>
Entry* entry_of(std::string_view variable, Entry* environment) {
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    if (value_in(*environment, variable) != nullptr) return environment;
  }
  return nullptr;
}

inline const char* value_of(std::string_view variable, const char* const* environment) {
  const char* const* entry = entry_of(variable, environment);
  return entry != nullptr ? *entry + variable.size() + 1 : nullptr;
}

// The loader goes by the last that sets it. Null if none does.
inline const char* last_entry_of(std::string_view variable, const char* const* environment) {
  const char* found = nullptr;
  while ((environment = entry_of(variable, environment)) != nullptr) found = *environment++;
  return found;
}

}  // namespace furrow::preload
