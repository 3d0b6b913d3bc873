// What NVTX and ITT call a domain: a name for a group of events, with its own stack of ranges.
#pragma once

#include <string_view>

#include "common/model/domains.h"
#include "common/model/notices.h"

namespace furrow::annotation {

struct Scope {
  const char* name;
  Stack stack;
  uint16_t number;  // tells scopes apart once they must share a stack
};

// The same for the same name. Null if there is no memory.
const Scope* scope_named(Domain domain, const char* name);

// A copy that lasts as long as the process, and is the same for the same text. Null for null.
const char* permanent_copy(const char* text);

inline std::string_view view_of(const char* text) { return text == nullptr ? "" : text; }

// Warns, once, that the program uses something that leaves no event.
void note_not_recorded(std::string_view what);

}  // namespace furrow::annotation
