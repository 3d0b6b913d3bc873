// The wait at `ordered depend(sink)`, as GCC compiles it.
#pragma once

#include <algorithm>
#include <cstdarg>
#include <cstddef>
#include <cstdint>

// In call_with_words.S. The count is even, and at least 8.
extern "C" [[gnu::visibility("hidden")]] void furrow_call_with_words(void* function,
                                                                     const uint64_t* words,
                                                                     size_t count);

namespace furrow::libgomp {

// GOMP_doacross_wait takes an index for each loop of the nest. Only the call that started the nest
// says how many that is.
inline void forward_indices(void* wait, size_t depth, uint64_t first, va_list rest) {
  const size_t count = std::max<size_t>(depth + depth % 2, 8);
  auto* words = static_cast<uint64_t*>(__builtin_alloca(count * sizeof(uint64_t)));
  words[0] = first;
  for (size_t at = 1; at < count; ++at) words[at] = at < depth ? va_arg(rest, uint64_t) : 0;
  furrow_call_with_words(wait, words, count);
}

}  // namespace furrow::libgomp
