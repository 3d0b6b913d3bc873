#pragma once

#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/file.h"
#include "record/symbols/known_code.h"
#include "trace/format/place.h"
#include "trace/format/sample.h"

namespace furrow::symbols {

class ModuleTables;
struct SourceFrame;

// What is at one address.
struct Code {
  auto operator<=>(const Code&) const = default;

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
  // What a function's name says, which is worked out once.
  struct Demangled {
    std::string name;
    bool is_mangled = false;
    bool is_rusts = false;
  };
  struct Known {
    Family family = Family::kNone;
    Purpose purpose = Purpose::kUnknown;
  };

  // False if the file cannot be read, or was written over.
  bool is_readable();
  const Demangled& demangled(std::string_view symbol);
  Known known(const std::string& function, bool is_rusts);

  // DWARF is read only if at most so much of it has to be decompressed, and with 0 not at all.
  Code look_up(uint64_t address, uint64_t function, uint64_t most_inflated_bytes);
  [[nodiscard]] Code nameless(uint64_t function) const;
  Code stub_at(uint64_t address, uint64_t function);
  void add_frame(Code& code, const SourceFrame& frame, bool is_rusts, bool is_libc);

  std::string name_;
  Family family_;
  std::unique_ptr<ModuleTables> tables_;
  std::unordered_map<const char*, Demangled> demangled_;  // by the symbol's place in memory
  std::unordered_map<std::string, Known> known_;
  std::set<Code> codes_;  // each once, however many addresses have it
  std::unordered_map<uint64_t, const Code*> addresses_;
};

}  // namespace furrow::symbols
