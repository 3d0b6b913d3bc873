// Switches profiling on in the program's queues, and keeps the program from seeing it.
#pragma once

#include <array>
#include <atomic>

#include "inprocess/sources/opencl/commands.h"

namespace furrow::opencl {

// It outlives the program's last release, as its events do, until its address is used again.
struct Queue {
  Device* device = nullptr;  // null if its work is not recorded
  uint64_t number = 0;
  std::atomic<bool> hides_profiling{false};
  // The list that the program made it with, if Furrow gave the driver another.
  bool has_other_list = false;
  size_t list_size = 0;
  std::array<cl_ulong, 33> list{};
  Commands commands;
};

// Null if it was not made through the loader.
Queue* find_queue(cl_command_queue handle);

void watch_queues(Dispatch& table);

// What to hand out for a driver's clCreateCommandQueueWithPropertiesKHR. Null if there is no room.
void* watch_queue_maker(void* function);

}  // namespace furrow::opencl
