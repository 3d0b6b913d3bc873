// How a source in another library than the recorder's records. None of these throws, keeps a
// pointer that it is not told to keep, or changes errno, and any thread may call them.
#pragma once

#include "common/model/device.h"
#include "common/model/event.h"
#include "common/model/notices.h"
#include "common/support/id_block.h"

namespace furrow {

struct RecorderLink {
  // Whether the user wants the domain at all. It never changes.
  bool (*records)(Domain domain);

  // Each begin needs its end, on the same thread. A correlation of 0 is none.
  void (*begin_call)(const CallSpec& call, uint64_t correlation, const uint64_t* args);
  void (*end_call)(const CallSpec& call, uint64_t result);
  // It is named "NAME: text".
  void (*mark)(const CallSpec& sort, std::string_view text, const uint64_t* args);

  // Before the device's first work.
  void (*describe_device)(const DeviceInfo& device);
  // On the thread that causes the work, before the device can begin it. They return a ticket, or 0
  // if the work is not recorded. Work whose ticket is never handed in is unfinished.
  uint64_t (*launch_kernel)(const KernelLaunch& kernel);
  uint64_t (*launch_copy)(const CopyLaunch& copy);
  // Times are nanoseconds of CLOCK_MONOTONIC.
  void (*complete)(uint64_t ticket, uint64_t start_ns, uint64_t end_ns);
  // For work that was refused, and so never ran.
  void (*withdraw)(uint64_t ticket);

  // Once it has succeeded. `began` is from `now`, on the same thread.
  Ticks (*now)();
  void (*change_memory)(const MemoryChange& change, Ticks began);

  // Counts a notice; or gives one whose message has a place for details.
  void (*count)(Notice notice);
  void (*remark)(Notice notice, std::string_view detail);
  void (*count_many)(Notice notice, uint64_t count);

  // For a runtime that tells of work only afterwards. The thread that may cause some notes that
  // first, under an id, which any number of reports then give in the place of their correlation.
  void (*note_cause)(uint64_t id, uint64_t correlation);
  void (*report_kernel)(const KernelLaunch& kernel, const WorkTimes& times);
  void (*report_copy)(const CopyLaunch& copy, const WorkTimes& times);
  // All work so far has been reported.
  void (*close_reports)();
  // Which queue a new stream of the program's stands for, since reports need not know its handle.
  void (*describe_stream)(int32_t device, uint64_t queue, uint64_t stream);

  // The id by which all of the above know a runtime's device. It is the runtime's own number,
  // unless another runtime in the process has taken that.
  int32_t (*device_id)(Domain runtime, int32_t number);
  // Where every source gets its correlation ids, by way of an IdBlock for each thread.
  IdCounter& (*correlations)();
};

}  // namespace furrow

// In the preloaded library. Null unless the process is being recorded.
extern "C" [[gnu::visibility("default")]] const furrow::RecorderLink* furrow_recorder_link();
