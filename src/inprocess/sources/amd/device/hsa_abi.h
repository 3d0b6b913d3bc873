// As much of HSA's binary interface as tracing devices needs, so that Furrow builds without ROCm.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace furrow::amd::hsa {

using Status = uint32_t;
using Handle = uint64_t;  // of an agent, a signal, a pool and so on

inline constexpr Status kSuccess = 0;
inline constexpr Status kInvalidSignal = 0x1006;

inline constexpr uint32_t kGpu = 1;
inline constexpr uint32_t kCooperativeQueue = 2;
inline constexpr uint32_t kKernelSymbol = 1;
inline constexpr uint64_t kSignalWithoutInterrupt = 1;
inline constexpr uint16_t kLoaderExtension = 0x201;

enum class SystemInfo : uint32_t { kTimestamp = 2, kFrequency = 3 };

enum class AgentInfo : uint32_t {
  kName = 0,
  kDevice = 17,
  kDriverNode = 0xa004,
  kProductName = 0xa009,
  kUuid = 0xa011
};

enum class SymbolInfo : uint32_t {
  kType = 0,
  kNameLength = 1,
  kName = 2,
  kKernargSize = 11,
  kKernargAlignment = 12,
  kGroupSize = 13,
  kPrivateSize = 14,
  kKernelObject = 22
};

enum class CodeInfo : uint32_t {
  kAgent = 3,
  kStorageType = 4,
  kMemoryBase = 5,
  kMemorySize = 6,
  kFile = 7,
  kLoadDelta = 8,
  kLoadBase = 9,
  kLoadSize = 10,
  kUriLength = 11,
  kUri = 12
};

enum class Direction : uint32_t { kHostToHost, kHostToDevice, kDeviceToHost, kDeviceToDevice };

struct Times {
  uint64_t start;
  uint64_t end;
};

struct Extent {
  uint32_t x, y, z;
};

struct Queue {
  uint32_t type;
  uint32_t features;
  void* packets;
  Handle doorbell;
  uint32_t size;
  uint32_t reserved;
  uint64_t id;
};

// What a signal's handle points to.
struct Signal {
  static constexpr int64_t kOrdinary = 1;  // not a doorbell

  static Signal& at(Handle handle) { return *reinterpret_cast<Signal*>(handle); }

  int64_t kind;
  int64_t value;
  std::array<uint64_t, 2> interrupt;
  Times device_ticks;
};

// Laid out as a kernel's. The others have the same header and completion signal.
struct Packet {
  enum class Type : uint8_t { kVendor = 0, kKernel = 2, kBarrierAnd = 3, kBarrierOr = 5 };
  // A vendor's packet has its format in the low byte of `setup`.
  static constexpr uint8_t kCommandsFormat = 1;
  static constexpr uint8_t kBarrierValueFormat = 2;
  static constexpr uint16_t kBarrierBit = 1 << 8;

  [[nodiscard]] Type type() const { return static_cast<Type>(header); }

  [[nodiscard]] bool can_signal() const {
    const auto format = static_cast<uint8_t>(setup);
    return type() == Type::kKernel || type() == Type::kBarrierAnd || type() == Type::kBarrierOr ||
           (type() == Type::kVendor &&
            (format == kCommandsFormat || format == kBarrierValueFormat));
  }

  uint16_t header;
  uint16_t setup;
  std::array<uint16_t, 3> workgroup;
  uint16_t reserved;
  std::array<uint32_t, 3> grid;
  uint32_t private_bytes;
  uint32_t group_bytes;
  uint64_t kernel_object;
  std::array<uint64_t, 2> arguments;
  Handle completion;
};

// What a kernel object points to.
struct KernelDescriptor {
  std::array<uint8_t, 16> sizes;
  int64_t entry_offset;
  std::array<uint8_t, 20> reserved;
  uint32_t resources3;
  uint32_t resources1;
  uint32_t resources2;
  uint16_t properties;
};

// Only the ends of allocations have all of it, and only allocations have `dispatch_id`.
struct ScratchEvent {
  static constexpr uint32_t kAllocate = 0;   // an operation; a free and a reclaim follow
  static constexpr uint32_t kAlternate = 2;  // a flag

  // Kinds count from 1, in the table's order: the start and the end of each operation.
  [[nodiscard]] uint32_t operation() const { return (kind - 1) / 2; }

  uint32_t kind;
  const Queue* queue;
  uint32_t flags;
  uint64_t dispatch_id;
  size_t bytes;
  size_t slots;
};

struct Loader {
  Status (*host_address)(uint64_t on_device, const void** on_host);
  std::array<void*, 2> unused;
  Status (*iterate_code)(Handle executable, Status (*visit)(Handle, Handle code, void*), void*);
  Status (*code_info)(Handle code, CodeInfo what, void* value);
};

using Visitor = Status (*)(Handle, void* data);
using SymbolVisitor = Status (*)(Handle executable, Handle agent, Handle symbol, void* data);
using QueueErrorHandler = void (*)(Status, Queue*, void* data);
using PacketWriter = void (*)(const Packet*, uint64_t count);
using PacketHandler = void (*)(const Packet*, uint64_t count, uint64_t index, void* data,
                               PacketWriter);
using CreateQueue = Status(Handle agent, uint32_t size, uint32_t type, QueueErrorHandler,
                           void* data, uint32_t private_bytes, uint32_t group_bytes, Queue**);
using ScratchHandler = Status(const ScratchEvent*);

// Each function's name without "hsa_", and its type.
#define FURROW_HSA_CORE_NEEDS(X)                                                    \
  X(system_get_info, Status(SystemInfo, void*))                                     \
  X(system_get_major_extension_table, Status(uint16_t, uint16_t, size_t, void*))    \
  X(iterate_agents, Status(Visitor, void*))                                         \
  X(agent_get_info, Status(Handle, AgentInfo, void*))                               \
  X(agent_iterate_regions, Status(Handle, Visitor, void*))                          \
  X(queue_create, CreateQueue)                                                      \
  X(queue_destroy, Status(Queue*))                                                  \
  X(queue_load_read_index_scacquire, uint64_t(const Queue*))                        \
  X(queue_load_read_index_relaxed, uint64_t(const Queue*))                          \
  X(queue_load_write_index_relaxed, uint64_t(const Queue*))                         \
  X(memory_allocate, Status(Handle, size_t, uint64_t*))                             \
  X(memory_free, Status(uint64_t))                                                  \
  X(signal_destroy, Status(Handle))                                                 \
  X(signal_subtract_screlease, void(Handle, int64_t))                               \
  X(executable_freeze, Status(Handle, const char*))                                 \
  X(executable_destroy, Status(Handle))                                             \
  X(executable_iterate_agent_symbols, Status(Handle, Handle, SymbolVisitor, void*)) \
  X(executable_symbol_get_info, Status(Handle, SymbolInfo, void*))

// The same, without "hsa_amd_".
#define FURROW_HSA_AMD_NEEDS(X)                                                           \
  X(profiling_set_profiler_enabled, Status(Queue*, int))                                  \
  X(profiling_async_copy_enable, Status(bool))                                            \
  X(profiling_get_dispatch_time, Status(Handle, Handle, Times*))                          \
  X(profiling_get_async_copy_time, Status(Handle, Times*))                                \
  X(agent_iterate_memory_pools, Status(Handle, Visitor, void*))                           \
  X(memory_pool_allocate, Status(Handle, size_t, uint32_t, uint64_t*))                    \
  X(memory_pool_free, Status(uint64_t))                                                   \
  X(memory_async_copy,                                                                    \
    Status(void*, Handle, const void*, Handle, size_t, uint32_t, const Handle*, Handle))  \
  X(memory_async_copy_rect,                                                               \
    Status(const void*, const Extent*, const void*, const Extent*, const Extent*, Handle, \
           Direction, uint32_t, const Handle*, Handle))                                   \
  X(signal_create, Status(int64_t, uint32_t, const Handle*, uint64_t, Handle*))           \
  X(signal_value_pointer, Status(Handle, volatile int64_t**))                             \
  X(queue_intercept_create, CreateQueue)                                                  \
  X(queue_intercept_register, Status(Queue*, PacketHandler, void*))

// Those that older runtimes lack.
#define FURROW_HSA_AMD_EXTRAS(X)                                                              \
  X(memory_async_copy_on_engine, Status(void*, Handle, const void*, Handle, size_t, uint32_t, \
                                        const Handle*, Handle, uint32_t, bool))               \
  X(vmem_handle_create, Status(Handle, size_t, uint32_t, uint64_t, uint64_t*))                \
  X(vmem_handle_release, Status(uint64_t))                                                    \
  X(pointer_info, Status(const void*, PointerInfo*, void*, void*, void*))

struct PointerInfo {
  static constexpr uint32_t kAllocated = 1;
  static constexpr uint32_t kLocked = 2;

  uint32_t bytes = sizeof(PointerInfo);
  uint32_t kind = 0;
  std::array<uint64_t, 4> unused{};
  Handle owner = 0;
};

template <typename Function>
class Entry;

// One of the runtime's own functions, and its place in the table. Null if the table has none.
template <typename Result, typename... Args>
class Entry<Result(Args...)> {
 public:
  using Pointer = Result (*)(Args...);

  Entry() = default;
  explicit Entry(void** slot)
      : slot_(slot), own_(slot != nullptr ? reinterpret_cast<Pointer>(*slot) : nullptr) {}

  explicit operator bool() const { return own_ != nullptr; }
  [[nodiscard]] bool has_slot() const { return slot_ != nullptr; }
  Result operator()(Args... args) const { return own_(args...); }

  void replace_with(Pointer ours) const {
    if (slot_ != nullptr) *slot_ = reinterpret_cast<void*>(ours);
  }

 private:
  void** slot_ = nullptr;
  Pointer own_ = nullptr;
};

struct Functions {
#define FURROW_HSA_ENTRY(name, ...) Entry<__VA_ARGS__> name;
  FURROW_HSA_CORE_NEEDS(FURROW_HSA_ENTRY)
  FURROW_HSA_AMD_NEEDS(FURROW_HSA_ENTRY)
  FURROW_HSA_AMD_EXTRAS(FURROW_HSA_ENTRY)
#undef FURROW_HSA_ENTRY
  // The start and the end of each operation. The runtime calls these, and leaves them null.
  std::array<Entry<ScratchHandler>, 6> scratch_events;
};

}  // namespace furrow::amd::hsa
