// Stands for the recorder and the interposer around the source that is generated from a table,
// toy.api. It calls the wrappers, and prints what they record.
#include <cinttypes>
#include <cstdio>

#include "inprocess/support/interposer.h"

// What a row in the table of sources declares.
namespace furrow::toy {
void attach(const LoadedObjects& loaded);
}

#include "generated/plain_sources.cpp"

using namespace furrow;

const RecorderLink* furrow_recorder_link() {
  static RecorderLink link{};
  link.begin_call = [](const CallSpec& call, uint64_t /*correlation*/, const uint64_t* args) {
    std::printf("begin %s(%s)%s:", call.name, call.args, call.role == Role::kWait ? " waits" : "");
    for (size_t at = 0; at < call.arg_count; ++at) std::printf(" %" PRIx64, args[at]);
    std::puts("");
  };
  link.end_call = [](const CallSpec& call, uint64_t result) {
    std::printf("end %c: %" PRIx64 "\n", call.result_type != 0 ? call.result_type : '-', result);
  };
  return &link;
}

bool recorder::interpose_api(const InterposedApi& api, const LoadedObjects& /*loaded*/) {
  if (api.domains == bit_of(Domain::kNccl)) std::puts(api.soname.data());
  const auto hooks = api.hooks();
  const auto scale = +[](toy::toy_t, int16_t by, float bias) { return by + double{bias}; };
  const auto reset = +[] { static_cast<void>(std::puts("reset")); };
  *hooks[0].original = reinterpret_cast<void*>(scale);
  *hooks[1].original = reinterpret_cast<void*>(reset);

  const auto toy = reinterpret_cast<toy::toy_t>(16);
  std::printf("gave %g\n", reinterpret_cast<decltype(scale)>(hooks[0].wrapper)(toy, -2, 0.5));
  reinterpret_cast<decltype(reset)>(hooks[1].wrapper)();
  return true;
}

int main() {
  alignas(LoadedObjects) const std::array<char, sizeof(LoadedObjects)> never_read{};
  toy::attach(reinterpret_cast<const LoadedObjects&>(never_read));
}
