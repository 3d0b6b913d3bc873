#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "record/python/objects.h"
#include "record/python/places.h"

namespace furrow::python {

// What was read of a code object.
struct Code {
  uint64_t address = 0;
  trace::Place place;  // with no line
  Origin origin = Origin::kOwn;
  Extent bytecode;
  uint32_t first_line = 0;
  uint64_t line_table = 0;
  bool is_generator = false;  // or a coroutine
  bool is_shim = false;       // the interpreter's own, which no traceback shows

  // Once it is freed, other code may get its address, and even its strings' addresses. It is the
  // same code for as long as these bytes are.
  struct Witness {
    uint64_t address;
    std::string bytes;
  };
  std::vector<Witness> witnesses;
  uint64_t checked_in = 0;  // the round

  std::unordered_map<uint64_t, const trace::Place*> places;  // by `place_at`'s offset and layer
};

// The code objects of one process.
class Codes {
 public:
  Codes(Objects& objects, Places& places)
      : objects_(objects), places_(places), batch_(objects.memory) {}

  // Starts a round, in which these will be asked for. It ends the life of all that was returned.
  void expect(std::span<const uint64_t> addresses);
  // Null if there is no code at the first address. The others are its callers'.
  Code* find(std::span<const uint64_t> addresses, uint64_t globals);
  // The address of the known code that has this instruction, or 0.
  [[nodiscard]] uint64_t holder_of(uint64_t instruction) const;

  // A package counts as the system's in a stack that has the user's own code. In any other, it is
  // all the program that there is.
  const trace::Place* place_at(Code& code, uint64_t offset, bool is_with_own_code);

 private:
  bool is_unchanged(const Code& code);
  std::optional<Code> read(std::span<const uint64_t> addresses, uint64_t globals);

  Objects& objects_;
  Places& places_;
  Batch batch_;
  std::vector<Extent> extents_;
  std::unordered_map<uint64_t, Code> codes_;
  std::map<uint64_t, const Code*> by_bytecode_;
  uint64_t round_ = 0;
  size_t held_bytes_ = 0;  // roughly
};

}  // namespace furrow::python
