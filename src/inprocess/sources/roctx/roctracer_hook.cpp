#include "inprocess/sources/roctx/roctracer_hook.h"

#include <roctracer/roctx.h>

#include <array>
#include <atomic>

#include "inprocess/recorder/gate.h"

namespace furrow::roctx {
namespace {

using Callback = int (*)(uint32_t domain, uint32_t operation, void* arguments);
constexpr uint32_t kRoctracerDomain = 5;  // ACTIVITY_DOMAIN_ROCTX

constinit std::atomic<Callback> registered{nullptr};

}  // namespace

void tell_roctracer(RoctracerCall call, const char* message, uint64_t id) {
  const Callback callback = registered.load(std::memory_order_acquire);
  if (callback == nullptr) return;
  // roctx_api_data_t: a union of each call's arguments, in order.
  std::array<uint64_t, 2> arguments = {
      call == RoctracerCall::kStop ? id : reinterpret_cast<uintptr_t>(message), id};
  callback(kRoctracerDomain, static_cast<uint32_t>(call), arguments.data());
}

extern "C" ROCTX_API void roctxRegisterTracerCallback(Callback callback) {
  registered.store(callback, std::memory_order_release);
  (callback != nullptr ? recorder::gate::raise : recorder::gate::lower)(Domain::kRoctx,
                                                                        recorder::gate::kRoctracer);
}

}  // namespace furrow::roctx

uint32_t roctx_version_major() { return ROCTX_VERSION_MAJOR; }
uint32_t roctx_version_minor() { return ROCTX_VERSION_MINOR; }
