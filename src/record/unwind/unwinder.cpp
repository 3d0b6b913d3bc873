#include "record/unwind/unwinder.h"

#include "record/unwind/frame_state.h"
#include "record/unwind/sites.h"

namespace furrow::unwind {

const Stack& Unwinder::unwind(const Snapshot& snapshot, AddressSpace& space) {
  stack_.frames.clear();
  stack_.is_whole = stack_.met_unknown_code = false;
  StackMemory memory(snapshot.registers.sp, snapshot.copy, space.memory(), 0);
  FrameState state(snapshot.registers);
  for (bool has_called = false; stack_.frames.size() < 65536;) {
    const uint64_t address = state.pc() - (has_called ? 1 : 0);
    const Site* site = space.sites().at(address);
    stack_.met_unknown_code = site == nullptr;
    if (site == nullptr) break;
    stack_.frames.push_back({site->module, address - site->bias,
                             site->rules ? site->rules->start : 0, state.sp(), state.sp()});
    if (!site->rules) break;
    stack_.is_whole = site->row->return_address.kind == Rule::Kind::kUndefined;
    if (stack_.is_whole || !state.step(*site->rules, *site->row, memory)) break;
    stack_.frames.back().end = state.sp();
    has_called = !site->rules->is_signal_frame;
  }
  stack_.outgrew_copy = !snapshot.copy.empty() && memory.has_left_copy();
  return stack_;
}

bool is_current(const Stack& stack, AddressSpace& space) {
  bool holds = true;
  space.for_each_module(
      [&](std::string_view path) {
        return std::ranges::any_of(stack.frames, [&](const Frame& frame) {
          return frame.module != nullptr && frame.module->path() == path;
        });
      },
      [&](const Module& module, uint64_t bias) {
        holds &= !module.file() || is_loaded(module.layout(), bias, space.memory()).value_or(false);
      });
  return holds;
}

}  // namespace furrow::unwind
