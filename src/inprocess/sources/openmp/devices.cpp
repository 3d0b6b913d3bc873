// Offloading: target regions, with the transfers and kernels inside them.

#include "inprocess/sources/openmp/callback.h"
#include "inprocess/sources/openmp/tool.h"

namespace furrow::openmp {
namespace {

uint64_t as_argument(int device) { return static_cast<uint64_t>(int64_t{device}); }

void on_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
               ompt_data_t* /*task*/, ompt_data_t* /*target_task*/, ompt_data_t* /*target*/,
               const void* return_address) {
  static constexpr Variants kTarget("target");
  Callback().scope(endpoint, kTarget[kind], Construct::kTarget, return_address,
                   as_argument(device));
}

void on_data_operation(ompt_scope_endpoint_t endpoint, ompt_data_t* /*target_task*/,
                       ompt_data_t* /*target*/, ompt_id_t* /*id*/, ompt_target_data_op_t kind,
                       void* /*source*/, int source_device, void* /*destination*/,
                       int destination_device, size_t bytes, const void* return_address) {
  static constexpr Variants kData("target_data_op");
  Callback().scope(endpoint, kData[kind], Construct::kDeviceWork, return_address, bytes,
                   as_argument(source_device), as_argument(destination_device));
}

void on_submit(ompt_scope_endpoint_t endpoint, ompt_data_t* /*target*/, ompt_id_t* /*id*/,
               unsigned teams) {
  Callback().scope(endpoint, operation("target_submit"), Construct::kDeviceWork, nullptr, teams);
}

void on_device_initialize(int device, const char* type, ompt_device_t* /*handle*/,
                          ompt_function_lookup_t /*lookup*/, const char* /*documentation*/) {
  const std::string_view name = type != nullptr ? Callback::recorder().checked(type) : "";
  Callback::recorder().mark(operation("device_initialize"), recorder::Subject::text(name),
                            {as_argument(device)});
}

void on_device_finalize(int device) {
  Callback().mark(operation("device_finalize"), nullptr, as_argument(device));
}

void on_device_load(int device, const char* /*file*/, int64_t /*offset*/, void* /*address_in_file*/,
                    size_t bytes, void* /*host_address*/, void* /*device_address*/,
                    uint64_t /*module*/) {
  Callback().mark(operation("device_load"), nullptr, as_argument(device), bytes);
}

}  // namespace

void subscribe_to_devices(const Subscriber& subscribe) {
  subscribe(ompt_callback_target_emi, on_target);
  subscribe(ompt_callback_target_data_op_emi, on_data_operation);
  subscribe(ompt_callback_target_submit_emi, on_submit);
  subscribe(ompt_callback_device_initialize, on_device_initialize);
  subscribe(ompt_callback_device_finalize, on_device_finalize);
  subscribe(ompt_callback_device_load, on_device_load);
}

}  // namespace furrow::openmp
