// Target regions and their data, as the host's thread sees them. libgomp finds a device's code by
// the address of the body, so that gets no trampoline.
#include "inprocess/sources/libgomp/entry_points.h"
#include "inprocess/sources/libgomp/thread.h"

namespace furrow::libgomp {
namespace {

constexpr unsigned kNoWait = 1 << 0;
constexpr unsigned kExitData = 1 << 1;
constexpr int kDefaultDevice = -1;
constexpr int kHostFallback = -2;

int device_number(const Runtime& runtime, int device) {
  if (device == kDefaultDevice) return runtime.omp_get_default_device();
  return device == kHostFallback ? runtime.omp_get_num_devices() : device;
}

template <typename... Args>
void forward_as(ompt_target_t kind, const Call& call, int device, unsigned flags, Args... args) {
  constexpr int kNoWaitKinds = ompt_target_nowait - ompt_target;
  if ((flags & kNoWait) != 0) kind = static_cast<ompt_target_t>(kind + kNoWaitKinds);
  Thread& thread = Thread::current(call.runtime);
  const int number = device_number(*call.runtime, device);
  ompt_data_t target{};
  Task& task = *thread.task;
  tool.target_emi(kind, ompt_scope_begin, number, &task.data, nullptr, &target, call.site());
  // With no device the body runs here, outside any team.
  Task on_host{.data = task.data, .flags = ompt_task_target};
  thread.push(on_host);
  call.forward(args...);
  thread.pop();
  tool.target_emi(kind, ompt_scope_end, number, &task.data, nullptr, &target, call.site());
}

}  // namespace

namespace wrappers {

void target(const Call& call, int device, Body body, size_t maps, void** addresses, size_t* sizes,
            void* kinds, unsigned flags, void** depend, void** arguments) {
  forward_as(ompt_target, call, device, flags, device, body, maps, addresses, sizes, kinds, flags,
             depend, arguments);
}

void start_target_data(const Call& call, int device, size_t maps, void** addresses, size_t* sizes,
                       void* kinds) {
  forward_as(ompt_target_enter_data, call, device, 0, device, maps, addresses, sizes, kinds);
}

// It names no device.
void end_target_data(const Call& call) {
  forward_as(ompt_target_exit_data, call, kDefaultDevice, 0);
}

void move_target_data(const Call& call, int device, size_t maps, void** addresses, size_t* sizes,
                      void* kinds, unsigned flags, void** depend) {
  const auto kind = (flags & kExitData) != 0 ? ompt_target_exit_data : call.kind<ompt_target_t>();
  forward_as(kind, call, device, flags, device, maps, addresses, sizes, kinds, flags, depend);
}

}  // namespace wrappers
}  // namespace furrow::libgomp
