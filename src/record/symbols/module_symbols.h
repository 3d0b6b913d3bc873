#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/file.h"
#include "record/symbols/known_code.h"
#include "trace/format/place.h"
#include "trace/format/sample.h"

namespace furrow::symbols {

// What is at one address.
struct Code {
  // Outermost first: the function, and then those that are inlined into it. There is at least one.
  std::vector<trace::Place> places;

  Family family = Family::kNone;  // of the function
  // Of the outermost of those that has one, and that has none of the program's inside it.
  Purpose purpose = Purpose::kUnknown;
  bool is_busy_wait = false;  // by its instructions, if a thread runs there
};

// The names in one program or library, which are read as they are needed.
class ModuleSymbols {
 public:
  // `file` is the one that was mapped, and outlives this. If it is closed, nothing has a name.
  ModuleSymbols(const std::string& path, const File& file);
  ModuleSymbols(ModuleSymbols&&) noexcept;
  ~ModuleSymbols();

  // `function` is the start of the function by the unwinding table, or 0. Both are the module's own
  // addresses. The result lasts as long as this does. Only the program's modules get lines and
  // inlined functions, and only if those are cheap to read.
  const Code& code_at(uint64_t address, uint64_t function);

  // The innermost function and its line, whatever it costs to find them.
  trace::Place place_at(uint64_t address);

  // Empty if it has none.
  std::string_view build_id();

 private:
  class Tables;

  // Null if the file cannot be read, or was written over.
  Tables* tables();
  Code look_up(uint64_t address, uint64_t function, bool at_any_cost);

  std::string name_;
  Family family_;
  std::unique_ptr<Tables> tables_;
  std::unordered_map<uint64_t, Code> codes_;
};

}  // namespace furrow::symbols
