// What PyTorch's profiler, Kineto, writes: operators, annotations, Python's calls, the runtime's
// calls, device work and memory.
#pragma once

#include <string>
#include <vector>

#include "import/chrome/threads.h"

namespace furrow::import::chrome {

class Kineto {
 public:
  Kineto(Recording& recording, Threads& threads);

  // False if the event is not of a kind that Kineto writes.
  bool take(const Event& event);
  // The members beside the events.
  [[nodiscard]] static bool knows(std::string_view key);
  void note(std::string_view key, const JsonValue& value);
  void finish();

  Rank rank;

 private:
  Thread& host_thread(const Event& event);
  void add_operator(const Event& event, bool is_annotation);
  void add_python_call(const Event& event);
  void add_runtime_call(const Event& event);
  void add_memory(const Event& event);
  void add_join(const Event& event);
  // In kineto_work.cpp.
  Launch launch_of(const Event& event);
  void add_kernel(const Event& event);
  void add_copy(const Event& event, Transfer transfer);
  void add_synchronization(const Event& event);

  Recording& recording_;
  Threads& threads_;
  bool has_events_ = false;
  std::map<int32_t, std::string> models_;
  std::set<std::pair<Process*, int32_t>> used_devices_;
  std::vector<std::pair<std::string, LabelId>> python_names_;  // recent ones, by hash
  std::string text_;
};

// Appends the tag that one of an event's arguments makes, if it says something of a collective.
void add_collective_tag(std::string& text, const JsonValue& arg);

}  // namespace furrow::import::chrome
