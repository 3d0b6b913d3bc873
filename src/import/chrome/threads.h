#pragma once

#include <map>
#include <string>

#include "import/chrome/event.h"

namespace furrow::import::chrome {

// The processes and threads of a file. Their names may come before or after their events.
class Threads {
 public:
  explicit Threads(Recording& recording) : recording_(recording) {}

  Thread& of(const Event& event);
  Process& process(int64_t pid);
  // That of the latest thread. PyTorch gives device work the device's number for a pid.
  Process& latest_process();

  void note_metadata(const Event& event);
  [[nodiscard]] std::string_view name_of(const Event& event) const;
  // Gives out the names, and the rank if it is known.
  void finish(Rank rank);

 private:
  using Ids = std::pair<int64_t, int64_t>;

  Recording& recording_;
  std::map<int64_t, Process*> processes_;
  std::map<Ids, Thread*> threads_;
  std::map<int64_t, std::string> process_names_;
  std::map<Ids, std::string> thread_names_;
  Process* unnamed_ = nullptr;  // it has had work, and becomes the first process that has a thread
  Process* latest_process_ = nullptr;
  std::pair<Ids, Thread*> latest_{};
};

}  // namespace furrow::import::chrome
