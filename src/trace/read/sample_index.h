#pragma once

#include <map>

#include "trace/format/payload.h"
#include "trace/read/trace.h"

namespace furrow::trace {

// Adds one stream's sampled processes and threads to a trace. Times are ticks until `settle`.
class SampleIndexer {
 public:
  SampleIndexer(Trace& trace, size_t stream) : trace_(trace), stream_(stream) {}

  void note_process(const ChunkHeader& header, std::vector<std::string> command, PayloadReader& in);
  void note_thread(const ChunkHeader& header, PayloadReader& in);
  void note_samples(const ChunkHeader& header, uint64_t end);

  // `traced` are the stream's processes that have events, among which it finds the twins.
  void settle(const std::vector<Process*>& traced);
  // For a stream whose times cannot be placed.
  void discard();

 private:
  Process& process_of(const Origin& origin);
  void pair(Process& sampled, Process& traced);

  Trace& trace_;
  size_t stream_;
  std::map<uint32_t, Process*> processes_;
};

}  // namespace furrow::trace
