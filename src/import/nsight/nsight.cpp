#include "import/nsight/nsight.h"

#include <algorithm>

#include "import/nsight/session.h"

namespace furrow::import {
namespace nsight {
namespace {

// The program that was launched is traced even if it has made no event.
void find_launched_processes(Session& session) {
  Table streams(session.database, "ProcessStreams");
  const Column id = streams.column("globalPid");
  while (streams.next()) session.process(id);
}

void name_processes(Session& session) {
  Table table(session.database, "PROCESSES");
  const auto [id, name] = table.columns("globalPid", "name");
  while (table.next()) {
    Process* process = session.traced(Session::pid_in(id));
    if (process != nullptr && name) process->command = {std::string(name.text())};
  }
}

// A thread may have several names, as the kernel's and NVTX's. The highest priority holds.
void name_threads(Session& session) {
  Table table(session.database, "ThreadNames");
  const auto [id, name] = table.columns("globalTid", "nameId");
  table.order_by("priority");
  while (table.next()) {
    if (session.traced(Session::pid_in(id)) != nullptr)
      session.thread(id).name = session.strings[name].substr(0, kMaxTagBytes);
  }
}

void count_what_is_left_out(Session& session) {
  constexpr auto kUnread = std::to_array<std::pair<const char*, std::string_view>>({
      {"GPU_METRICS", "readings of a GPU's counters"},
      {"CUDA_GPU_MEMORY_USAGE_EVENTS", "changes in the use of a GPU's memory"},
      {"CUDA_UM_CPU_PAGE_FAULT_EVENTS", "page faults of unified memory"},
      {"CUDA_UM_GPU_PAGE_FAULT_EVENTS", "page faults of unified memory"},
      {"CUPTI_ACTIVITY_KIND_OPENACC_DATA", "events of OpenACC"},
      {"CUPTI_ACTIVITY_KIND_OPENACC_LAUNCH", "events of OpenACC"},
      {"CUPTI_ACTIVITY_KIND_OPENACC_OTHER", "events of OpenACC"},
      {"OPENGL_API", "calls of graphics libraries"},
      {"VULKAN_API", "calls of graphics libraries"},
      {"DX12_API", "calls of graphics libraries"},
  });
  for (const auto& [name, what] : kUnread) {
    uint64_t rows = 0;
    for (Table table(session.database, name); table.next();) ++rows;
    session.recording.left_out(what, rows);
  }
}

bool recognises(const std::filesystem::path& file, std::string_view start) {
  const Database::Names tables = Database::tables_in(file, start);
  // nvprof's files have tables of these names too, with other columns.
  return !tables.contains("StringTable") && std::ranges::any_of(tables, [](const auto& name) {
    return name == "StringIds" || name == "NVTX_EVENTS" || name.starts_with("CUPTI_ACTIVITY_KIND_");
  });
}

void read(const std::filesystem::path& file, Recording& recording) {
  Session session(file, recording);
  Table start(session.database, "TARGET_INFO_SESSION_START_TIME");
  const Column unix_time = start.column("utcEpochNs");
  if (start.next()) recording.offset_ns = unix_time.integer();

  for (const auto part : {find_launched_processes, read_cuda_calls, read_device_work, read_mpi,
                          read_openmp, read_system_calls, read_nvtx, read_samples, name_processes,
                          name_threads, count_what_is_left_out})
    part(session);
}

}  // namespace
}  // namespace nsight

const Format kNsightSqlite = {"Nsight Systems' SQLite export", nsight::recognises, nsight::read};

}  // namespace furrow::import
