// What each ROCTx call does for the program and the recorder, whether or not it came through tools.
#pragma once

#include <rocprofiler-sdk-roctx/roctx.h>

#include "inprocess/recorder/gate.h"
#include "inprocess/recorder/quick.h"

namespace furrow::roctx {

inline constexpr Domain kDomain = Domain::kRoctx;

[[gnu::tls_model("initial-exec")]] inline constinit thread_local int open_ranges = 0;

// These take and return the level so that the quick path can jump to them, with no stack frame.
int push_slowly(const char* name, int level);
int pop_slowly(int level);

// `listeners` is the gate without its bits for tools.
[[gnu::always_inline]] inline int push(const char* name, uint32_t listeners) {
  const int level = open_ranges++;
  if (listeners == 0) [[likely]] {
    return level;
  }
  if (listeners == recorder::gate::kRecorder && recorder::quick_begin(name)) [[likely]] {
    return level;
  }
  return push_slowly(name, level);
}

[[gnu::always_inline]] inline int pop(uint32_t listeners) {
  const int level = open_ranges - 1;
  if (level < 0) [[unlikely]] {
    return pop_slowly(level);
  }
  open_ranges = level;
  if (listeners == 0) [[likely]] {
    return level;
  }
  if (listeners == recorder::gate::kRecorder && recorder::quick_end(stack_of(kDomain))) [[likely]] {
    return level;
  }
  return pop_slowly(level);
}

int push_bypassing_tools(const char* name);
int pop_bypassing_tools();
void mark(const char* name);
roctx_range_id_t start(const char* name);
void stop(roctx_range_id_t id);
int get_thread_id(roctx_thread_id_t* tid);
int pause(roctx_thread_id_t tid);
int resume(roctx_thread_id_t tid);
int name_thread(const char* name);
int name_agent(const char* name, const hsa_agent_s* agent);
int name_device(const char* name, int device);
int name_stream(const char* name, const ihipStream_t* stream);

}  // namespace furrow::roctx
