// Before 3.11 a code object has only its bare name. The qualified one is in the function that is
// made from it, and among the constants of the code that makes that function.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "record/python/objects.h"

namespace furrow::python {

struct BareCode {
  uint64_t address = 0;
  uint64_t name_object = 0;
  std::string_view name;
  uint64_t globals = 0;
  std::span<const uint64_t> callers;  // their code objects, innermost first
};

// Nothing for a function that is neither in a class of its module nor called under its maker.
std::optional<std::string> qualified_name(Objects& objects, const BareCode& code);

}  // namespace furrow::python
