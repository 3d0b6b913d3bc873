// The tools of the process, from their start to their end.
#pragma once

#include <rocprofiler-sdk/registration.h>

#include <atomic>
#include <string>

namespace furrow::sdk {

struct Tool {
  size_t index;
  rocprofiler_configure_func_t configure;
  std::string origin;  // for messages
  rocprofiler_client_id_t id;
  rocprofiler_tool_configure_result_t hooks{};
  std::atomic<bool> is_silenced{false};  // it has failed, or is being finalised
  std::atomic<bool> asked_to_end{false};
  std::atomic<uint32_t> finalizer{0};  // the id of the thread that has taken that on
  std::atomic<bool> is_finalized{false};

  [[nodiscard]] std::string_view name() const {
    return id.name != nullptr ? id.name : origin.c_str();
  }
};

inline constexpr size_t kMostTools = 32;

// Fixed before the first of them is configured.
size_t tool_count();

// As rocprofiler_is_initialized and rocprofiler_is_finalized give them.
enum Stage : int { kNotYet = 0, kUnderWay = -1, kDone = 1 };
Stage start_stage();
Stage end_stage();

// Finds, configures and initialises the tools, once. Other threads wait for that, for a while.
// Returns false if it is not over, as when the caller is itself part of it.
bool start_tools();

// The tool whose rocprofiler_configure or initialiser this thread is in, or null.
Tool* tool_being_started();

}  // namespace furrow::sdk
