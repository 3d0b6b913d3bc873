// What the readers of an export's tables share.
#pragma once

#include <map>

#include "import/database/table.h"

namespace furrow::import::nsight {

class Session {
 public:
  Session(const std::filesystem::path& file, Recording& into)
      : recording(into), database(file, &into) {}

  // A `globalTid` or `globalPid` has the thread in its low 24 bits, and the process in the next.
  static int64_t pid_in(const Column& global_id) { return (global_id.integer() >> 24) & 0xffffff; }
  static int64_t tid_in(const Column& global_id) { return global_id.integer() & 0xffffff; }

  // These make the process a traced one. The file also names all others of the machine.
  Process& process(const Column& global_id);
  Thread& thread(const Column& global_id);
  // Null unless it is traced.
  Process* traced(int64_t pid);

  // The name of a call. If the file has lost it, that is counted.
  std::string_view name(const Column& id);

  Recording& recording;
  Database database;
  Strings strings{database, "StringIds", "value"};
  std::map<int64_t, Process*> processes;  // by pid

 private:
  int64_t last_id_ = 0;
  Thread* last_thread_ = nullptr;
};

// Each reads its tables.
void read_cuda_calls(Session& session);
void read_device_work(Session& session);
void read_mpi(Session& session);
void read_nvtx(Session& session);
void read_openmp(Session& session);
void read_system_calls(Session& session);
// After the others, since it keeps to the processes that they have found.
void read_samples(Session& session);

// What a thread that is off its CPU inside that function of libc waits for.
trace::ThreadState state_in_system_call(std::string_view function);

}  // namespace furrow::import::nsight
