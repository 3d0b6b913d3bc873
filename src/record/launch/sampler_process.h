#pragma once

#include <optional>

#include "record/collector/session_folder.h"
#include "record/launch/collector_process.h"
#include "record/sampler/sampler.h"

namespace furrow::launch {

// Runs the sampler in a process, and a process group, of its own. It reads what the program has
// written, which is never trusted; if it fails all the same, the rest of the recording goes on.
class SamplerProcess {
 public:
  SamplerProcess(collector::SessionFolder& session, uint32_t rate, bool is_rank);

  int fd() { return helper_.channel().fd(); }
  void start(sampler::Target target);
  // Returns once its last samples are with the collector.
  void finish();

 private:
  collector::SessionFolder& session_;
  Helper helper_;
};

}  // namespace furrow::launch
