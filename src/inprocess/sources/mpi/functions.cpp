#include "inprocess/sources/mpi/functions.h"

#include "common/model/mpi.h"
#include "generated/mpi_functions.h"
#include "inprocess/support/system.h"

namespace furrow::mpi {
namespace {

FURROW_SPARSE constinit std::array<Function, kFunctionCount> all_functions{};

template <size_t>
using WordAt = Word;

template <typename Positions>
struct Signature;

template <size_t... kAt>
struct Signature<std::index_sequence<kAt...>> {
  template <size_t kIndex>
  static int wrapper(WordAt<kAt>... words) {
    Word arguments[] = {0, kUnknownCommunicator, 0, words...};
    return Call::trace(all_functions[kIndex], arguments, __builtin_return_address(0));
  }

  static int forward(void* original, [[maybe_unused]] const Word* arguments) {
    return reinterpret_cast<int (*)(WordAt<kAt>...)>(original)(arguments[kFirstPlace + kAt]...);
  }
};

[[gnu::noinline]] void fill_in(size_t index, const char* profiling_name, const char* args,
                               void (*behaviour)(Call&), int (*forward)(void*, const Word*),
                               void* wrapper) {
  const Layout& layout = kLayouts[index];
  Function& function = all_functions[index];
  function = {layout, profiling_name, behaviour, forward, wrapper, nullptr, {}, kCollective};
  function.range = {Domain::kMpi, layout.recorded_count, 's',          function.name(),
                    args,         layout.role,           layout.detail};
  function.collective.detail = layout.detail;
}

struct Wrappers {
  template <size_t kIndex, size_t kParameters>
  [[gnu::always_inline]] static void add(const char* profiling_name, const char* args,
                                         void (*behaviour)(Call&)) {
    using Own = Signature<std::make_index_sequence<kParameters>>;
    fill_in(kIndex, profiling_name, args, behaviour, Own::forward,
            reinterpret_cast<void*>(Own::template wrapper<kIndex>));
  }
};

}  // namespace

std::span<Function> describe_functions() {
  describe<Wrappers>();
  return all_functions;
}

}  // namespace furrow::mpi
