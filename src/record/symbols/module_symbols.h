#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/file.h"
#include "trace/format/place.h"
#include "trace/format/sample.h"

namespace furrow::symbols {

// What is at one address.
struct Code {
  // Outermost first: the function, and then those that are inlined into it. There is at least one.
  std::vector<trace::Place> places;
};

// The names in one program or library, which are read as they are needed.
class ModuleSymbols {
 public:
  // `file` is the one that was mapped, and outlives this. If it is closed, nothing has a name.
  ModuleSymbols(const std::string& path, const File& file);

  // `function` is the start of the function by the unwinding table, or 0. Both are the module's own
  // addresses. The result lasts as long as this does.
  const Code& code_at(uint64_t address, uint64_t function);
};

}  // namespace furrow::symbols
