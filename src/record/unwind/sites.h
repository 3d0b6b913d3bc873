#pragma once

#include <unordered_map>

#include "record/unwind/code_reader.h"
#include "record/unwind/frame_shape.h"

namespace furrow::unwind {

// All that is known of an address at which a frame has been.
struct Site {
  // What its rules go by. All but the first need to be verified.
  enum class Source : uint8_t { kTable, kCode, kFramePointer };

  [[nodiscard]] bool has_function() const { return end != 0; }
  [[nodiscard]] bool is_in_function(uint64_t other) const { return other >= start && other < end; }

  uint64_t pc = 0;
  const Module* module = nullptr;
  uint64_t address = 0;   // as in a Frame
  uint64_t function = 0;  // the same
  // The function's bounds in the process, if a table has them.
  uint64_t start = 0;
  uint64_t end = 0;

  std::shared_ptr<const FrameRules> rules{};
  const Row* row = nullptr;
  Source source = Source::kTable;
  bool is_root = false;
  bool is_context_root = false;  // of a stack that makecontext set up

  // For a return address: whether a function could return to it, and the target of the call.
  bool can_be_returned_to = false;
  Value callee{};

  mutable std::optional<FrameSize> frame_size{};
  mutable uint64_t known_callee = 0;  // the start of a function that the call is known to reach
};

// Those of one address space.
class Sites {
 public:
  explicit Sites(AddressSpace& space) : space_(space), code_(space) {}

  // Sites stay valid until this or `forget` is called.
  void begin_sample();
  void forget(uint64_t start, uint64_t end);

  // `has_called` says that `pc` is a return address. Null if there is no code there.
  const Site* at(uint64_t pc, bool has_called) {
    const auto kept = sites_.find(key_of(pc, has_called));
    if (kept != sites_.end() && kept->second.site.pc == pc && kept->second.generated.empty())
      return &kept->second.site;
    return examine(pc, has_called);
  }

  const FrameSize& frame_size_of(const Site& site);

  // Whether the call before a return address leads to a function, perhaps through tail calls.
  enum class Reach : uint8_t {
    kNo,
    kUnlikely,  // it calls another, which leaves through a pointer
    kPerhaps,   // it calls through a pointer
    kYes,
  };
  Reach reach(const Site& caller, const Site& callee) {
    if (callee.has_function() && caller.known_callee == callee.start) return Reach::kYes;
    return follow_call(caller, callee);
  }

  // The return addresses of the calls in the function that `caller` calls.
  std::vector<uint64_t> calls_in_callee_of(const Site& caller);

 private:
  struct Kept {
    Site site;
    // Code that is in no file can change. These are its bytes, and the last sample that saw them.
    std::string generated{};
    uint64_t sample = 0;
  };
  // The bounds of a function, and the targets of the jumps by which it may leave.
  struct Exits {
    uint64_t start = 0;
    uint64_t end = 0;
    std::vector<Value> targets{};
  };

  static uint64_t key_of(uint64_t pc, bool has_called) { return 2 * pc + (has_called ? 1 : 0); }

  const Site* examine(uint64_t pc, bool has_called);
  std::optional<Value> call_before(uint64_t pc, std::string_view bytes);
  void find_rules(Site& site, const AddressSpace::Located& located, bool has_called,
                  std::string_view code);
  Reach follow_call(const Site& caller, const Site& callee);
  std::optional<uint64_t> address_of(const Value& target);
  const Exits& exits_of(uint64_t entry);

  AddressSpace& space_;
  CodeReader code_;
  std::unordered_map<uint64_t, Kept> sites_;
  std::unordered_map<uint64_t, Exits> exits_;
  uint64_t samples_ = 0;
};

}  // namespace furrow::unwind
