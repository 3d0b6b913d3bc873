// Holds Furrow's own declarations of HSA to the runtime's headers. Compiling it is the test.
#define AMD_INTERNAL_BUILD  // or the header looks for the others in a source tree
#include <hsa/amd_hsa_kernel_code.h>
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa_api_trace.h>
#include <hsa/hsa_ven_amd_loader.h>

#include "inprocess/sources/amd/device/hsa_abi.h"

using namespace furrow::amd::hsa;

#define SAME(ours, theirs) static_assert(static_cast<uint64_t>(ours) == (theirs))
#define AT(Ours, member, Theirs, field) SAME(offsetof(Ours, member), offsetof(Theirs, field))
#define MEMBER(Ours, member, Theirs, field) \
  AT(Ours, member, Theirs, field);          \
  SAME(sizeof(Ours::member), sizeof(Theirs::field))

template <typename Type>
constexpr size_t kSize = sizeof(Type);
template <>
constexpr size_t kSize<void> = 0;

template <typename Result, typename... Args>
constexpr auto sizes_of(Result (*)(Args...)) {
  return std::array{kSize<Result>, kSize<Args>...};
}

#define FUNCTION(theirs, ...) \
  static_assert(sizes_of(std::add_pointer_t<__VA_ARGS__>{}) == sizes_of(theirs));
#define CORE(name, ...) FUNCTION(hsa_##name, __VA_ARGS__)
#define AMD(name, ...) FUNCTION(hsa_amd_##name, __VA_ARGS__)
FURROW_HSA_CORE_NEEDS(CORE)
FURROW_HSA_AMD_NEEDS(AMD)
static_assert(sizes_of(PacketHandler{}) == sizes_of(hsa_amd_queue_intercept_handler{}));

#if __has_include(<hsa/hsa_amd_tool.h>)
FURROW_HSA_AMD_EXTRAS(AMD)
MEMBER(ScratchEvent, queue, hsa_amd_event_scratch_free_start_t, queue);
MEMBER(ScratchEvent, flags, hsa_amd_event_scratch_free_start_t, flags);
MEMBER(ScratchEvent, dispatch_id, hsa_amd_event_scratch_alloc_start_t, dispatch_id);
MEMBER(ScratchEvent, bytes, hsa_amd_event_scratch_alloc_end_t, size);
MEMBER(ScratchEvent, slots, hsa_amd_event_scratch_alloc_end_t, num_slots);
SAME(offsetof(HsaApiTable, tools_), sizeof(ApiTableVersion) + 4 * sizeof(void*));
#endif

SAME(kInvalidSignal, HSA_STATUS_ERROR_INVALID_SIGNAL);
SAME(kGpu, HSA_DEVICE_TYPE_GPU);
SAME(kCooperativeQueue, HSA_QUEUE_TYPE_COOPERATIVE);
SAME(kKernelSymbol, HSA_SYMBOL_KIND_KERNEL);
SAME(kSignalWithoutInterrupt, HSA_AMD_SIGNAL_AMD_GPU_ONLY);
SAME(kLoaderExtension, HSA_EXTENSION_AMD_LOADER);
SAME(SystemInfo::kTimestamp, HSA_SYSTEM_INFO_TIMESTAMP);
SAME(SystemInfo::kFrequency, HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY);
SAME(AgentInfo::kName, HSA_AGENT_INFO_NAME);
SAME(AgentInfo::kDevice, HSA_AGENT_INFO_DEVICE);
SAME(AgentInfo::kDriverNode, HSA_AMD_AGENT_INFO_DRIVER_NODE_ID);
SAME(AgentInfo::kProductName, HSA_AMD_AGENT_INFO_PRODUCT_NAME);
SAME(AgentInfo::kUuid, HSA_AMD_AGENT_INFO_UUID);
SAME(Direction::kHostToDevice, hsaHostToDevice);
SAME(Direction::kDeviceToHost, hsaDeviceToHost);

#define SYMBOL(ours, theirs) SAME(SymbolInfo::ours, HSA_EXECUTABLE_SYMBOL_INFO_##theirs)
SYMBOL(kType, TYPE);
SYMBOL(kNameLength, NAME_LENGTH);
SYMBOL(kName, NAME);
SYMBOL(kKernargSize, KERNEL_KERNARG_SEGMENT_SIZE);
SYMBOL(kKernargAlignment, KERNEL_KERNARG_SEGMENT_ALIGNMENT);
SYMBOL(kGroupSize, KERNEL_GROUP_SEGMENT_SIZE);
SYMBOL(kPrivateSize, KERNEL_PRIVATE_SEGMENT_SIZE);
SYMBOL(kKernelObject, KERNEL_OBJECT);

#define CODE(ours, theirs) SAME(CodeInfo::ours, HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_##theirs)
CODE(kAgent, AGENT);
CODE(kStorageType, CODE_OBJECT_STORAGE_TYPE);
CODE(kMemoryBase, CODE_OBJECT_STORAGE_MEMORY_BASE);
CODE(kMemorySize, CODE_OBJECT_STORAGE_MEMORY_SIZE);
CODE(kFile, CODE_OBJECT_STORAGE_FILE);
CODE(kLoadDelta, LOAD_DELTA);
CODE(kLoadBase, LOAD_BASE);
CODE(kLoadSize, LOAD_SIZE);
CODE(kUriLength, URI_LENGTH);
CODE(kUri, URI);

MEMBER(Queue, size, hsa_queue_t, size);
MEMBER(Queue, id, hsa_queue_t, id);

SAME(Signal::kOrdinary, AMD_SIGNAL_KIND_USER);
MEMBER(Signal, kind, amd_signal_t, kind);
MEMBER(Signal, value, amd_signal_t, value);
AT(Signal, device_ticks.start, amd_signal_t, start_ts);
AT(Signal, device_ticks.end, amd_signal_t, end_ts);

SAME(sizeof(Packet), sizeof(hsa_kernel_dispatch_packet_t));
SAME(Packet::Type::kVendor, HSA_PACKET_TYPE_VENDOR_SPECIFIC);
SAME(Packet::Type::kKernel, HSA_PACKET_TYPE_KERNEL_DISPATCH);
SAME(Packet::Type::kBarrierAnd, HSA_PACKET_TYPE_BARRIER_AND);
SAME(Packet::Type::kBarrierOr, HSA_PACKET_TYPE_BARRIER_OR);
SAME(Packet::kBarrierValueFormat, HSA_AMD_PACKET_TYPE_BARRIER_VALUE);
SAME(Packet::kBarrierBit, 1 << HSA_PACKET_HEADER_BARRIER);
AT(Packet, setup, hsa_amd_barrier_value_packet_t, header.AmdFormat);
AT(Packet, workgroup, hsa_kernel_dispatch_packet_t, workgroup_size_x);
AT(Packet, grid, hsa_kernel_dispatch_packet_t, grid_size_x);
MEMBER(Packet, private_bytes, hsa_kernel_dispatch_packet_t, private_segment_size);
MEMBER(Packet, group_bytes, hsa_kernel_dispatch_packet_t, group_segment_size);
MEMBER(Packet, kernel_object, hsa_kernel_dispatch_packet_t, kernel_object);
MEMBER(Packet, completion, hsa_kernel_dispatch_packet_t, completion_signal);
MEMBER(Packet, completion, hsa_barrier_and_packet_t, completion_signal);
MEMBER(Packet, completion, hsa_barrier_or_packet_t, completion_signal);
MEMBER(Packet, completion, hsa_amd_barrier_value_packet_t, completion_signal);

MEMBER(KernelDescriptor, entry_offset, amd_kernel_code_t, kernel_code_entry_byte_offset);
MEMBER(KernelDescriptor, resources1, amd_kernel_code_t, compute_pgm_rsrc1);
AT(KernelDescriptor, properties, amd_kernel_code_t, kernel_code_properties);

using TheirLoader = hsa_ven_amd_loader_1_01_pfn_t;
SAME(sizeof(Loader), sizeof(TheirLoader));
AT(Loader, host_address, TheirLoader, hsa_ven_amd_loader_query_host_address);
AT(Loader, iterate_code, TheirLoader, hsa_ven_amd_loader_executable_iterate_loaded_code_objects);
AT(Loader, code_info, TheirLoader, hsa_ven_amd_loader_loaded_code_object_get_info);
