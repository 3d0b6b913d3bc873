#pragma once

#include "common/model/openmp.h"
#include "inprocess/support/loaded_objects.h"

namespace furrow::openmp {

bool is_recorded();

// Once a runtime with OMPT is loaded.
void check_for_tool_in(const LoadedObject& program);

// For libgomp: the SDK if its tools want OpenMP, or else the recorder, or else null. A tool of the
// program's own is not asked, since it would get nothing from libgomp untraced.
ompt_start_tool_result_t* find_tool_for_libgomp();

// Takes the few calls to LLVM's runtime that its OMPT gets wrong or leaves out.
void interpose_libomp(const LoadedObject& runtime, const LoadedObjects& loaded);

// The return address of the calling thread's innermost task loop, or null. libomp gives an address
// of its own for it.
const void* site_of_taskloop();

class Subscriber {
 public:
  explicit Subscriber(ompt_set_callback_t set_callback) : set_callback_(set_callback) {}

  template <typename... Parameters>
  void operator()(ompt_callbacks_t event, void (*callback)(Parameters...)) const {
    set_callback_(event, reinterpret_cast<ompt_callback_t>(callback));
  }

 private:
  ompt_set_callback_t set_callback_;
};

void subscribe_to_regions(const Subscriber& subscribe);
void subscribe_to_tasks(const Subscriber& subscribe);
void subscribe_to_mutexes(const Subscriber& subscribe);
void subscribe_to_devices(const Subscriber& subscribe);

// For the wrappers in libomp.cpp, around the wait at `ordered depend(sink)`.
void begin_sink_wait(const void* return_address);
void end_sink_wait();

}  // namespace furrow::openmp
