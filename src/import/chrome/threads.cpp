#include "import/chrome/threads.h"

#include <ranges>

#include "base/text.h"
#include "import/limits.h"

namespace furrow::import::chrome {

Process& Threads::process(int64_t pid) {
  Process*& process = processes_[pid];
  if (process == nullptr) {
    process = unnamed_ != nullptr ? std::exchange(unnamed_, nullptr) : &recording_.process(pid);
    process->pid = pid;
  }
  return *process;
}

Process& Threads::latest_process() {
  if (latest_process_ == nullptr) latest_process_ = unnamed_ = &recording_.process(kNoEnd);
  return *latest_process_;
}

Thread& Threads::of(const Event& event) {
  const int64_t pid = id_in(*event.pid);
  const Ids ids{pid, id_in(*event.tid)};
  if (latest_.second != nullptr && latest_.first == ids) return *latest_.second;
  latest_process_ = &process(pid);
  Thread*& thread = threads_[ids];
  if (thread == nullptr) {
    thread = &recording_.thread(*latest_process_, ids.second);
    if (!event.tid->integer()) thread->name = event.tid->string();
    if (*event.pid && !event.pid->integer()) process_names_.try_emplace(pid, event.pid->string());
  }
  latest_ = {ids, thread};
  return *thread;
}

void Threads::note_metadata(const Event& event) {
  const std::string_view name = (*event.args)["name"].string().substr(0, kMaxTagBytes);
  if (process_names_.size() + thread_names_.size() > 2 * kMostThreads) return;
  if (event.name == "process_name") process_names_[id_in(*event.pid)] = name;
  if (event.name == "thread_name") thread_names_[{id_in(*event.pid), id_in(*event.tid)}] = name;
}

std::string_view Threads::name_of(const Event& event) const {
  const auto found = thread_names_.find({id_in(*event.pid), id_in(*event.tid)});
  return found == thread_names_.end() ? std::string_view() : found->second;
}

void Threads::finish(Rank rank) {
  for (const auto& [ids, name] : thread_names_) {
    if (const auto found = threads_.find(ids); found != threads_.end()) found->second->name = name;
  }
  if (unnamed_ != nullptr) unnamed_->rank = rank;
  for (const auto& [pid, process] : processes_) {
    process->rank = rank;
    std::string_view name = process_names_[pid];
    // As in "rank 3: ./solver".
    std::string_view rest = name.substr(name.starts_with("rank ") ? 5 : name.size());
    if (uint32_t number = 0;
        take_number(rest, number) && rest.starts_with(": ") && number < kMostRanks) {
      process->rank = {number, 0};
      name = rest.substr(2);
    }
    if (!name.empty()) process->command = {std::string(name)};
  }
}

}  // namespace furrow::import::chrome
