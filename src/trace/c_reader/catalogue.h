#pragma once

#include <furrow/reader.h>

#include <deque>
#include <string>
#include <vector>

#include "trace/read/trace.h"

namespace furrow::reader {

// All of a trace but its events and samples, as the public structs. They point into the trace.
class Catalogue {
 public:
  explicit Catalogue(const trace::Trace& trace);
  Catalogue(const Catalogue&) = delete;
  Catalogue& operator=(const Catalogue&) = delete;

  void copy_notices(const trace::Trace& trace);

  furrow_run run{};
  std::vector<furrow_process> processes;
  std::vector<furrow_track> tracks;
  std::vector<furrow_process> sampled_processes;
  std::vector<furrow_track> sampled_tracks;
  std::vector<furrow_notice> notices;

 private:
  furrow_process describe(const trace::Trace& trace, const trace::Process& process);
  [[nodiscard]] furrow_track describe(const trace::Thread& thread) const;
  const char* const* list_of(const std::vector<std::string>& words);

  std::deque<std::vector<const char*>> lists_;
  std::deque<std::string> process_names_;
  std::vector<trace::NoticeEntry> notice_texts_;
};

}  // namespace furrow::reader
