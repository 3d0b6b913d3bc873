// Kernels, copies, graphs, and streams that wait for each other.
#include <fmt/core.h>

#include "import/limits.h"
#include "import/nsight/session.h"
#include "trace/write/kernel_name.h"

namespace furrow::import::nsight {
namespace {

using Devices = std::set<std::pair<Process*, int32_t>>;

// A table of some kind of work, with the columns that all kinds have.
class WorkTable : public Table {
 public:
  WorkTable(Session& session, const std::string& name, Devices& used)
      : Table(session.database, name), session_(session), used_(used) {}

  // Sets the members below.
  bool next_work() {
    const auto& [from, to, id, device, stream, correlation] = columns_;
    while (next()) {
      const std::optional<Time> time = start_in(from, session_.recording);
      if (!time) continue;
      start = *time;
      end = to.time().value_or(kNoEnd);
      process = &session_.process(id);
      launch = {correlation.word(), static_cast<int32_t>(device.small()), stream.word(),
                stream.word()};
      if (used_.size() < kMostThreads) used_.insert({process, launch.device});
      return true;
    }
    return false;
  }

  Process* process = nullptr;
  Launch launch{};
  Time start = 0;
  Time end = 0;

 private:
  Session& session_;
  Devices& used_;
  std::array<Column, 6> columns_ =
      columns("start", "end", "globalPid", "deviceId", "streamId", "correlationId");
};

// Nsight demangles in a way of its own. The mangled name gives the one that other traces have.
std::string symbol_of(Session& session, const Column& mangled, const Column& demangled,
                      const Column& brief) {
  std::string symbol(session.strings[mangled]);
  if (!symbol.empty() && !trace::kernel_name(symbol).starts_with("_Z")) return symbol;
  return std::string(session.name(session.strings[demangled].empty() ? brief : demangled));
}

void read_kernels(Session& session, Devices& used) {
  constexpr size_t kMostSymbolBytes = 16 << 20;
  WorkTable table(session, "CUPTI_ACTIVITY_KIND_KERNEL", used);
  const auto [mangled, demangled, brief] =
      table.columns("mangledName", "demangledName", "shortName");
  const auto [dispatch, registers, private_bytes, static_bytes, dynamic_bytes] =
      table.columns("gridId", "registersPerThread", "localMemoryPerThread", "staticSharedMemory",
                    "dynamicSharedMemory");
  const auto blocks = table.columns("gridX", "gridY", "gridZ");
  const auto threads = table.columns("blockX", "blockY", "blockZ");
  std::map<std::array<int64_t, 3>, std::string> symbols;
  size_t symbol_bytes = 0;
  std::string tags;
  while (table.next_work()) {
    if (symbol_bytes > kMostSymbolBytes) {
      symbols.clear();
      symbol_bytes = 0;
    }
    std::string& symbol = symbols[{mangled.integer(), demangled.integer(), brief.integer()}];
    if (symbol.empty()) {
      symbol = symbol_of(session, mangled, demangled, brief);
      symbol_bytes += symbol.size() + 100;
    }
    KernelLaunch launch{table.launch, symbol, dispatch.word(), 0, {}, {}, private_bytes.small(), 0};
    launch.group_bytes = static_bytes.small() + dynamic_bytes.small();
    for (size_t at = 0; at < launch.grid.size(); ++at) {
      launch.workgroup[at] = threads[at].small();
      launch.grid[at] = static_cast<uint32_t>(
          std::min<uint64_t>(uint64_t{blocks[at].small()} * launch.workgroup[at], UINT32_MAX));
    }
    tags.clear();
    if (registers) trace::add_tag(tags, "registers", std::to_string(registers.small()));
    session.recording.kernel(*table.process, launch, table.start, table.end, {tags});
  }
}

// By default a graph is traced as a whole. With --cuda-graph-trace=node it is among the kernels.
void read_graphs(Session& session, Devices& used) {
  WorkTable table(session, "CUPTI_ACTIVITY_KIND_GRAPH_TRACE", used);
  const Column graph = table.column("graphId");
  while (table.next_work()) {
    const std::string name = fmt::format("graph {}", graph.word());
    session.recording.kernel(*table.process, {table.launch, name, 0, 0, {}, {}, 0, 0}, table.start,
                             table.end);
  }
}

// The numbers are those of ENUM_CUDA_MEMCPY_OPER and ENUM_CUDA_MEM_KIND, which old exports lack.
void read_copies(Session& session, Devices& used) {
  WorkTable table(session, "CUPTI_ACTIVITY_KIND_MEMCPY", used);
  const auto [bytes, kind, source, destination, source_memory, destination_memory] =
      table.columns("bytes", "copyKind", "srcDeviceId", "dstDeviceId", "srcKind", "dstKind");
  const auto device_in = [&](const Column& column) {
    return column ? static_cast<int32_t>(column.small()) : table.launch.device;
  };
  std::string tags;
  while (table.next_work()) {
    const int64_t way = kind.integer();
    const bool is_from_host = way == 1 || way == 3 || way == 9 || way == 11;
    const bool is_to_host = way == 2 || way == 4 || way == 9 || way == 12;
    const Column& memory = is_from_host ? source_memory : destination_memory;
    tags.clear();
    if ((is_from_host || is_to_host) && memory && memory.word() <= 1)
      trace::add_tag(tags, "host_memory", memory.word() == 0 ? "pageable" : "pinned");
    session.recording.copy(*table.process,
                           {table.launch, Transfer::kCopy, is_from_host ? kHost : device_in(source),
                            is_to_host ? kHost : device_in(destination), bytes.word()},
                           table.start, table.end, {tags});
  }
}

void read_fills(Session& session, Devices& used) {
  WorkTable table(session, "CUPTI_ACTIVITY_KIND_MEMSET", used);
  const Column bytes = table.column("bytes");
  while (table.next_work()) {
    const int32_t device = table.launch.device;
    session.recording.copy(*table.process,
                           {table.launch, Transfer::kFill, device, device, bytes.word()},
                           table.start, table.end);
  }
}

// A stream waits for an event, and so for the stream in which that was last recorded.
void read_stream_waits(Session& session) {
  Spool by_event(session.recording.scratch());
  for (const bool is_wait : {false, true}) {
    Table table(session.database,
                is_wait ? "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION" : "CUPTI_ACTIVITY_KIND_CUDA_EVENT");
    const auto [id, event, correlation, device, stream] =
        table.columns("globalPid", "eventId", "correlationId", "deviceId", "streamId");
    if (is_wait) table.keep("syncType", "2");
    while (table.next()) {
      const auto pid = static_cast<uint64_t>(Session::pid_in(id));
      by_event.add({pid << 32 | event.small(), correlation.integer()},
                   {is_wait ? 1U : 0U, device.word(), stream.word()});
    }
  }
  std::optional<std::pair<uint64_t, uint64_t>> recorded;  // the event and its stream
  by_event.drain([&](const Spool::Key& key, Spool::Words words) {
    const Process* process = session.traced(static_cast<int64_t>(key.group >> 32));
    if (words[0] == 0) {
      recorded = {key.group, words[2]};
    } else if (process == nullptr || !recorded || recorded->first != key.group) {
      session.recording.left_out("waits of streams for events whose record is not in the file");
    } else if (recorded->second != words[2]) {
      session.recording.queue_wait(
          *process, {static_cast<uint64_t>(key.time), static_cast<int32_t>(words[1]), words[2], 0},
          recorded->second);
    }
  });
}

// Work has the number that its process knows a device by, which CUDA_VISIBLE_DEVICES changes.
void name_devices(Session& session, const Devices& used) {
  std::map<std::pair<int64_t, int64_t>, int64_t> gpu_ids;
  Table numbers(session.database, "TARGET_INFO_CUDA_DEVICE");
  const auto [pid, cuda_id, gpu_id] = numbers.columns("pid", "cudaId", "gpuId");
  while (numbers.next()) gpu_ids[{pid.integer(), cuda_id.integer()}] = gpu_id.integer();

  std::map<int64_t, std::string> models;
  std::map<int64_t, int64_t> usual_gpu_ids;
  Table gpus(session.database, "TARGET_INFO_GPU");
  const auto [id, model, ordinal] = gpus.columns("id", "name", "cuDevice");
  while (gpus.next()) {
    models[id.integer()] = model.text().substr(0, kMaxTagBytes);
    usual_gpu_ids.emplace((ordinal ? ordinal : id).integer(), id.integer());
  }
  for (const auto& [process, device] : used) {
    const auto own = gpu_ids.find({process->pid, device});
    const auto usual = usual_gpu_ids.find(device);
    if (own == gpu_ids.end() && usual == usual_gpu_ids.end()) continue;
    const std::string& name = models[own != gpu_ids.end() ? own->second : usual->second];
    if (!name.empty()) process->devices[device] = name;
  }
}

void name_streams(Session& session) {
  Table table(session.database, "TARGET_INFO_NVTX_CUDA_STREAM");
  const auto [name, pid, device, stream] =
      table.columns("name", "processId", "deviceId", "streamId");
  while (table.next()) {
    Process* process = session.traced(pid.integer());
    if (process == nullptr || !name) continue;
    process
        ->queues[{trace::TrackKind::kQueue, static_cast<int32_t>(device.small()), stream.word()}] =
        fmt::format("queue {}, {}", stream.word(), name.text().substr(0, kMaxTagBytes));
  }
}

}  // namespace

void read_device_work(Session& session) {
  Devices used;
  for (const auto part : {read_kernels, read_graphs, read_copies, read_fills}) part(session, used);
  read_stream_waits(session);
  name_devices(session, used);
  name_streams(session);
}

}  // namespace furrow::import::nsight
