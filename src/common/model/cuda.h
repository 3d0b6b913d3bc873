// How NVIDIA's driver is led to Furrow, and how Furrow and a program take turns with CUPTI, which
// serves one client.
#pragma once

#include <atomic>

namespace furrow {

inline constexpr const char* kCudaInjectionVariable = "CUDA_INJECTION64_PATH";
// What that names. It is in Furrow's private folder.
inline constexpr const char* kCudaLibrary = "libfurrow-cuda.so";

struct CuptiClaim {
  std::atomic<bool> is_made;         // by the program
  std::atomic<void (*)()> give_way;  // to be called before that, once Furrow has CUPTI
};

}  // namespace furrow

// In the preloaded library.
extern "C" [[gnu::visibility("default")]] furrow::CuptiClaim* furrow_cupti_claim();
