// The wait at `ordered depend(sink)`, as GCC compiles it.
#pragma once

#include <array>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <tuple>

namespace furrow::libgomp {

// GOMP_doacross_wait takes an index for each loop of the nest, and only the runtime knows how many
// that is. So more are passed on than any nest has. The surplus is whatever lies in the caller's
// frame, and the runtime does not look at it.
__attribute__((no_sanitize("address"))) inline void forward_indices(void* wait, uint64_t first,
                                                                    va_list rest) {
  constexpr size_t kDeepestNest = 32;
  std::array<uint64_t, kDeepestNest - 1> more;  // NOLINT(*-member-init)
  for (uint64_t& index : more) index = va_arg(rest, uint64_t);
  std::apply(
      [&](auto... indices) { reinterpret_cast<void (*)(uint64_t, ...)>(wait)(first, indices...); },
      more);
}

}  // namespace furrow::libgomp
