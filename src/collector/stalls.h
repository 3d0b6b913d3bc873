#pragma once

#include <string>

#include "collector/destination.h"
#include "ring/current_call.h"
#include "trace/thread_writer.h"

namespace furrow::collector {

// A place from which MPI is called. Few are ever named, since that means reading debug information.
struct CallSite {
  void serialize(auto& archive) {
    archive(module, site.offset, site.build_id_bytes, site.build_id);
  }

  std::string module;
  ring::Site site{};
};

// As by Ctrl-Z, a batch system or a debugger.
bool is_stopped(uint32_t pid);

// Writes the marks mpi::kStalled and mpi::kPending. `site` is null if it is not known.
void write_stall(const CallSite* site, uint32_t count,
                 std::span<const ring::CurrentCall::Pending> pending, Ticks time,
                 trace::ThreadWriter& writer, Destination& destination);

}  // namespace furrow::collector
