// A tool's set of services. Its configuration is fixed once start-up is over.
#pragma once

#include <rocprofiler-sdk/callback_tracing.h>

#include <array>
#include <atomic>
#include <span>
#include <vector>

#include "rocprofiler/kinds/kinds.h"
#include "rocprofiler/sdk/external_ids.h"
#include "rocprofiler/sdk/registration.h"

namespace furrow::sdk {

class Buffer;

struct Service {
  std::vector<rocprofiler_tracing_operation_t> operations;  // empty for all
  rocprofiler_callback_tracing_cb_t callback = nullptr;
  void* callback_data = nullptr;
  Buffer* buffer = nullptr;

  [[nodiscard]] bool is_configured() const { return callback != nullptr || buffer != nullptr; }
  [[nodiscard]] bool covers(rocprofiler_tracing_operation_t operation) const;
};

struct Context {
  // Bits of `state`. Quick paths need it to be exactly kActive.
  static constexpr uint32_t kActive = 1 << 0;
  static constexpr uint32_t kHasExternalIds = 1 << 1;
  static constexpr uint32_t kStoppedForGood = 1 << 2;
  static constexpr uint32_t kClosed = 1 << 3;  // not even the ends of events are reported

  [[nodiscard]] bool has(uint32_t bit) const {
    return (state.load(std::memory_order_acquire) & bit) != 0;
  }
  void retire(uint32_t bit);

  std::atomic<uint32_t> state{0};
  rocprofiler_context_id_t id{};
  size_t index = 0;
  Tool* tool = nullptr;
  ExternalIds external_ids;
  std::array<Service, ROCPROFILER_CALLBACK_TRACING_LAST> called;
  std::array<Service, kKindCount> buffered;
  uint32_t hardware_services = 0;  // hardware_services.cpp gives the bits their meaning
};

// In the order that they were made.
std::span<Context* const> contexts();

// Null if there is none.
Context* find_context(rocprofiler_context_id_t id);

// Only one context at a time may count dispatches. It is in hardware_services.cpp.
bool conflicts_with_active_context(Context& context);

}  // namespace furrow::sdk
