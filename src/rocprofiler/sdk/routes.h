// Who listens to each operation. Worked out once, when start-up ends, so that no event searches.
#pragma once

#include <array>
#include <atomic>
#include <cstring>
#include <span>

#include "inprocess/sources/amd/api/call.h"
#include "rocprofiler/sdk/context.h"

namespace furrow::sdk {

// A context that wants an operation: through a callback, a buffer or both.
struct Listener {
  Context* context = nullptr;
  rocprofiler_callback_tracing_cb_t callback = nullptr;
  void* callback_data = nullptr;
  Buffer* buffer = nullptr;

  [[gnu::always_inline]] void call(uint64_t tid, rocprofiler_correlation_id_t id,
                                   rocprofiler_callback_tracing_kind_t kind,
                                   rocprofiler_tracing_operation_t operation,
                                   rocprofiler_callback_phase_t phase, void* payload,
                                   rocprofiler_user_data_t* user_data) const {
    // The record goes by value, and is copied 16 bytes at a time. Written in smaller pieces, each
    // of those loads would stall until the stores had reached the cache.
    using Pair [[gnu::vector_size(16)]] = uint64_t;
    const Pair who{context->id.handle, tid};
    const Pair which{id.internal, id.external.value};
    const Pair what{static_cast<uint64_t>(kind) | static_cast<uint64_t>(operation) << 32,
                    static_cast<uint64_t>(phase)};
    rocprofiler_callback_tracing_record_t record;
    auto* const bytes = reinterpret_cast<char*>(&record);
    std::memcpy(bytes, &who, sizeof(Pair));
    std::memcpy(bytes + sizeof(Pair), &which, sizeof(Pair));
    std::memcpy(bytes + 2 * sizeof(Pair), &what, sizeof(Pair));
    record.payload = payload;
    callback(record, user_data, callback_data);
  }
};

struct Route : amd::consumer::Subscription {
  // The commonest cases, which have paths of their own.
  enum class Shape : uint8_t { kNobody, kOneCallback, kOneBuffer, kOther };

  [[nodiscard]] Shape shape() const { return published_shape.load(std::memory_order_acquire); }

  std::atomic<Shape> published_shape{Shape::kNobody};  // the rest may be read if it is not kNobody
  Listener first;
  std::span<const Listener> listeners;  // by priority
};

inline constexpr KindSpec kMarkerCore = FURROW_KIND(MARKER_CORE_API);
inline constexpr KindSpec kMarkerControl = FURROW_KIND(MARKER_CONTROL_API);
inline constexpr KindSpec kMarkerName = FURROW_KIND(MARKER_NAME_API);
inline constexpr KindSpec kOmpt = FURROW_KIND(OMPT);
inline constexpr KindSpec kRuntimeStart = {ROCPROFILER_BUFFER_TRACING_RUNTIME_INITIALIZATION,
                                           ROCPROFILER_CALLBACK_TRACING_RUNTIME_INITIALIZATION,
                                           ROCPROFILER_EXTERNAL_CORRELATION_REQUEST_NONE};
inline constexpr KindSpec kKernelDispatch = FURROW_KIND(KERNEL_DISPATCH);
inline constexpr KindSpec kMemoryCopy = FURROW_KIND(MEMORY_COPY);
inline constexpr KindSpec kMemoryAllocation = FURROW_KIND(MEMORY_ALLOCATION);
inline constexpr KindSpec kScratchMemory = FURROW_KIND(SCRATCH_MEMORY);
inline constexpr KindSpec kCodeObject = {ROCPROFILER_BUFFER_TRACING_NONE,
                                         ROCPROFILER_CALLBACK_TRACING_CODE_OBJECT,
                                         ROCPROFILER_EXTERNAL_CORRELATION_REQUEST_NONE};

// Those that Furrow has events for, beside the calls of kCallKinds.
inline constexpr std::array kRoutedKinds = {
    kMarkerCore,     kMarkerControl, kMarkerName,       kOmpt,          kRuntimeStart,
    kKernelDispatch, kMemoryCopy,    kMemoryAllocation, kScratchMemory, kCodeObject};

inline constinit std::array<std::array<Route, amd::kMostOperations>, kKindCount> all_routes;
inline constinit Route retirement_route;

inline const Route& route_of(const KindSpec& kind, rocprofiler_tracing_operation_t operation) {
  return all_routes[kind.buffered][static_cast<size_t>(operation)];
}

// Whether any of its operations has a listener.
bool is_routed(const KindSpec& kind);

void open_routes();

}  // namespace furrow::sdk
