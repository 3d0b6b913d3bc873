// Finds the process, and the thread or the queue, that each location stands for.
#pragma once

#include <map>
#include <vector>

#include "import/otf2/definitions.h"

namespace furrow::import::otf2 {

struct Track {
  Process* process = nullptr;
  // For a queue or a location of metrics, the process's first thread, which gets its counters.
  Thread* thread = nullptr;
  std::optional<Launch> queue{};
  bool is_first = true;      // whether the thread is that one
  bool holds_spans = false;  // in Furrow's own archives
};

class Tracks {
 public:
  Tracks(const Definitions& definitions, Recording& recording);

  // Those of one process are together, with its threads first.
  [[nodiscard]] const std::vector<uint64_t>& locations() const { return order_; }
  // Null if there is no such location.
  [[nodiscard]] const Track* of(uint64_t location) const { return tracks_.get(location); }
  // For a location on which short-lived threads of Furrow's take turns.
  Track recorded_on(uint64_t location, std::string_view name);

  // Gives each process and thread an id that no other has.
  void finish();

 private:
  static constexpr int64_t kNoId = -1;

  // In tracks.cpp.
  [[nodiscard]] uint64_t process_group_of(const Location& location) const;
  [[nodiscard]] std::string_view host_of(uint64_t group) const;
  Process& process_of(uint64_t group);
  Thread& add_thread(Process& process, int64_t key, std::string_view name);
  Track track_of(const Location& location);
  Launch queue_of(const Location& location, Process& process);
  void name_hosts();

  // In tracks_own.cpp.
  static void read_own_title(std::string_view title, Process& process);
  Track own_thread(Process& process, std::string_view name);
  Track own_queue(const Location& location, Process& process);

  const Definitions& definitions_;
  Recording& recording_;
  std::vector<uint64_t> order_;
  Table<Track> tracks_;
  std::map<uint64_t, Process*> processes_;  // by location group
  std::map<const Process*, Thread*> first_threads_;
  std::map<uint32_t, Thread*> threads_;           // by number
  std::map<uint64_t, int32_t> devices_by_group_;  // of the latest process
};

}  // namespace furrow::import::otf2
