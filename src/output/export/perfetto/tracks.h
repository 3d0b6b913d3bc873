#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "output/export/lanes.h"
#include "output/export/perfetto/sequence.h"
#include "output/viewer_ids.h"
#include "trace/format/label.h"
#include "trace/read/trace.h"

namespace furrow::output::perfetto {

// Decides which track each event goes on. Slices on one track must nest.
class Tracks {
 public:
  // Describes every process and thread that this reader has.
  Tracks(const trace::Trace& trace, Sequence& sequence);

  // The thread's own, or if ranges cross one another there, one for each domain and scope.
  uint64_t for_range(const trace::Thread& thread, const trace::Label& label);

  // One for each counter of a process.
  uint64_t for_counter(const trace::Thread& thread, const trace::Label& label);

  // A lane of that thread and domain that is free for all of that time.
  uint64_t for_span(const trace::Thread& thread, const std::string& domain, uint64_t start_ns,
                    uint64_t end_ns);

  // Under a sampled thread.
  uint64_t for_states(const trace::Thread& thread);

  [[nodiscard]] const ViewerIds& ids() const { return ids_; }

 private:
  using Key = std::pair<size_t, std::string>;  // thread, domain

  uint64_t add_process(const trace::Process& process);
  uint64_t add_thread(const trace::Thread& thread);
  void add_only_sampled(const trace::Trace& trace);
  uint64_t add_under_process(const trace::Thread& thread, const std::string& what);

  Sequence& sequence_;
  ViewerIds ids_;
  uint64_t last_uuid_;
  std::vector<uint64_t> of_process_;
  std::vector<uint64_t> of_thread_;
  std::vector<uint64_t> of_states_;
  // Of the latest to have that viewer's id.
  std::map<uint32_t, uint64_t> of_pid_;
  std::map<uint32_t, uint64_t> of_tid_;
  std::map<Key, uint64_t> of_stack_;
  // By process, domain, scope and name.
  std::map<std::tuple<size_t, std::string, std::string, std::string>, uint64_t> of_counter_;
  std::map<Key, Lanes<uint64_t>> lanes_;
};

}  // namespace furrow::output::perfetto
