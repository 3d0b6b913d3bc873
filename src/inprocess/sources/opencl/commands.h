// The commands of one queue whose times have not been taken yet.
//
// The driver's callback usually takes them, so that a killed job keeps all that it finished. But a
// callback may come after the program's wait has returned, and PoCL makes none for a command that
// fails. So waits take what is over too, and whoever comes first hands in the ticket.
#pragma once

#include "inprocess/sources/opencl/devices.h"

namespace furrow::opencl {

class Command;

class Commands {
 public:
  // Takes over one reference to the event. `enqueued_ns` is from before the enqueue.
  void add(cl_event event, uint64_t ticket, uint64_t enqueued_ns, Device& device);

  // Takes the oldest while they are over, and then this event's if it is.
  void collect(cl_event event = nullptr);

  // As the program would find it without Furrow's.
  cl_int get_reference_count(cl_event event, size_t room, void* value, size_t* size);

 private:
  Command* oldest();
  Command* find(cl_event event, size_t most_steps);
  void recycle(bool is_thorough);

  // Never held across a call to the driver, which runs callbacks under locks of its own.
  Mutex mutex_;
  // Commands are reused and never freed, since a late callback may still look at one.
  Command* first_ = nullptr;
  Command* last_ = nullptr;
  Command* spare_ = nullptr;
  size_t count_ = 0;
  size_t thorough_at_ = 0;
};

}  // namespace furrow::opencl
