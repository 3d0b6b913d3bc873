#include "inprocess/sources/libgomp/call.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "common/support/keep_errno.h"
#include "inprocess/support/hash.h"
#include "inprocess/support/loaded_objects.h"
#include "inprocess/support/system.h"

namespace furrow::libgomp {
namespace {

#if defined(__x86_64__)
// Whether the instruction before this address calls a thunk, through the PLT or the GOT.
bool follows_call_of_thunk(const char* address) {
  const KeepErrno keep;
  const LoadedObjects loaded;
  const auto caller = std::ranges::find_if(
      loaded.all(), [&](const LoadedObject& each) { return each.contains(address); });
  const auto holds = [&](const char* at, size_t bytes) {
    return caller != loaded.all().end() && caller->contains(at) && caller->contains(at + bytes - 1);
  };
  // Where the instruction at `at` leads, if it is this opcode and a 32-bit displacement.
  const auto operand = [&](const char* at, std::string_view opcode) -> const char* {
    int32_t displacement = 0;
    const size_t bytes = opcode.size() + sizeof displacement;
    if (!holds(at, bytes) || std::string_view(at, opcode.size()) != opcode) return nullptr;
    std::memcpy(&displacement, at + opcode.size(), sizeof displacement);
    return at + bytes + displacement;
  };

  const char* slot = operand(address - 6, "\xff\x15");
  if (const char* stub = operand(address - 5, "\xe8")) {
    // A jump, perhaps after endbr64 and bnd.
    for (const char* jump :
         {"\xff\x25", "\xf3\x0f\x1e\xfa\xff\x25", "\xf3\x0f\x1e\xfa\xf2\xff\x25"})
      slot = slot != nullptr ? slot : operand(stub, jump);
  }
  const char* target = nullptr;
  if (holds(slot, sizeof target)) std::memcpy(static_cast<void*>(&target), slot, sizeof target);
  return is_own_code(target);
}
#else
bool follows_call_of_thunk(const char* /*address*/) { return false; }
#endif

}  // namespace

[[gnu::noinline]] bool Call::is_surely_no_jump() const {
  // Each is a return address, shifted to make room for its answer.
  FURROW_SPARSE static constinit std::array<std::atomic<uintptr_t>, 256> answers{};
  const auto key = reinterpret_cast<uintptr_t>(return_address);
  // Two places, or two sites that take turns could keep displacing each other.
  std::atomic<uintptr_t>* const places = &answers[((key * kGoldenRatio) >> 57) * 2];
  for (const std::atomic<uintptr_t>& place : std::span(places, 2)) {
    if (const uintptr_t known = place.load(std::memory_order_relaxed); known >> 1 == key)
      return (known & 1) != 0;
  }
  const bool answer = follows_call_of_thunk(static_cast<const char*>(return_address));
  places[1] = places[0].exchange(key << 1 | (answer ? 1 : 0));
  return answer;
}

}  // namespace furrow::libgomp
