#include "import/nsight/session.h"

namespace furrow::import::nsight {

Process& Session::process(const Column& global_id) {
  const int64_t pid = pid_in(global_id);
  Process*& known = processes[pid];
  if (known == nullptr) known = &recording.process(pid);
  return *known;
}

Thread& Session::thread(const Column& global_id) {
  if (const int64_t id = global_id.integer(); last_thread_ == nullptr || id != last_id_) {
    last_thread_ = &recording.thread(process(global_id), tid_in(global_id));
    last_id_ = id;
  }
  return *last_thread_;
}

Process* Session::traced(int64_t pid) {
  const auto found = processes.find(pid);
  return found == processes.end() ? nullptr : found->second;
}

std::string_view Session::name(const Column& id) {
  const std::string_view text = strings[id];
  if (!text.empty()) return text;
  recording.mended("events whose name is not in the file");
  return "(unknown)";
}

}  // namespace furrow::import::nsight
