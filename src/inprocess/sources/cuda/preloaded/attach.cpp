// A program with a profiler of its own, as PyTorch has, must get CUPTI as it would untraced. So
// Furrow gives CUPTI up when the program asks for it.
#include <array>
#include <string_view>
#include <utility>

#include "common/model/cuda.h"
#include "inprocess/recorder/source.h"

namespace furrow::cuda {
namespace {

constexpr std::array<std::string_view, 3> kClaiming = {"cuptiSubscribe", "cuptiSubscribe_v2",
                                                       "cuptiActivityRegisterCallbacks"};
// The program may bring another release than the one that Furrow finds.
constexpr size_t kMostCuptis = 4;

constinit CuptiClaim cupti_claim{};
constinit std::array<std::array<void*, kClaiming.size()>, kMostCuptis> cupti_functions{};

// None takes more than four pointers.
template <size_t kCopy, size_t kFunction>
int claim_and_call(void* first, void* second, void* third, void* fourth) {
  cupti_claim.is_made = true;
  if (const auto give_way = cupti_claim.give_way.exchange(nullptr)) give_way();
  return reinterpret_cast<decltype(&claim_and_call<0, 0>)>(cupti_functions[kCopy][kFunction])(
      first, second, third, fourth);
}

template <size_t kFunction>
std::array<void*, kMostCuptis> claims_by() {
  return []<size_t... kCopies>(std::index_sequence<kCopies...>) {
    return std::array{reinterpret_cast<void*>(claim_and_call<kCopies, kFunction>)...};
  }(std::make_index_sequence<kMostCuptis>());
}

}  // namespace

void attach(const LoadedObjects& loaded) {
  for (const LoadedObject& library : loaded.fresh()) {
    if (library.function(kClaiming[0]) == nullptr || is_interposed(library, kClaiming[0])) continue;
    const std::array wrappers = {claims_by<0>(), claims_by<1>(), claims_by<2>()};
    const size_t copy = unused_copy(kClaiming[0], wrappers[0], loaded);
    std::array<Hook, kClaiming.size()> hooks;
    for (size_t at = 0; at < hooks.size() && copy < kMostCuptis; ++at)
      hooks[at] = {kClaiming[at], wrappers[at][copy], &cupti_functions[copy][at]};
    // If its use cannot be seen, it is left to the program.
    if (copy == kMostCuptis || !interpose(library, hooks, loaded)) cupti_claim.is_made = true;
  }
}

}  // namespace furrow::cuda

furrow::CuptiClaim* furrow_cupti_claim() { return &furrow::cuda::cupti_claim; }
