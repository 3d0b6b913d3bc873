// Calls of CUDA, its libraries, MPI and libc.
#include "common/model/pattern.h"
#include "import/nsight/session.h"
#include "import/torch.h"
#include "trace/read/known_names.h"

namespace furrow::import::nsight {
namespace {

// As a program spells it: cudaMemcpy for cudaMemcpy_ptds_v7000.
std::string_view without_version(std::string_view name) {
  for (;;) {
    const std::string_view suffix = name.substr(std::min(name.rfind('_'), name.size()));
    if (suffix != "_ptds" && suffix != "_ptsz" && !pattern::matches("_v[0-9]*", suffix))
      return name;
    name.remove_suffix(suffix.size());
  }
}

// The label of each function, made once.
class Functions {
 public:
  LabelId of(const Column& name_id, const auto& make) {
    constexpr size_t kMostKept = 1 << 16;
    if (labels_.size() == kMostKept) labels_.clear();
    LabelId& label = labels_[name_id.integer()];
    if (label == LabelId{}) label = make();
    return label;
  }

 private:
  std::unordered_map<int64_t, LabelId> labels_;
};

struct MpiTable {
  const char* name;
  // The columns that become arguments, and what a trace calls them.
  std::vector<std::pair<std::string_view, trace::OperationInfo::Arg>> args{};
};

LabelId mpi_label(Recording& recording, std::string_view function, const MpiTable& table) {
  const auto info = std::make_shared<trace::OperationInfo>(trace::OperationInfo{
      std::string(name_of(Domain::kMpi)), std::string(function), "", Shape::kRange, {}});
  for (const auto& [column, arg] : table.args) info->args.push_back(arg);
  trace::Label named;
  named.operation = info;
  trace::infer_role(named, *info);
  return recording.label(recording.operation({Domain::kMpi, *info}), function);
}

void read_mpi_calls(Session& session, const MpiTable& spec) {
  Table table(session.database, spec.name);
  const auto [start, end, id, name] = table.columns("start", "end", "globalTid", "textId");
  std::vector<Column> columns;
  columns.reserve(spec.args.size());
  for (const auto& [column, arg] : spec.args) columns.push_back(table.column(column));
  std::vector<uint64_t> args(columns.size());
  Functions functions;
  std::unordered_map<const Thread*, std::tuple<Time, Time, LabelId>> latest;
  while (table.next()) {
    const std::optional<Time> time = start_in(start, session.recording);
    if (!time) continue;
    const Thread& thread = session.thread(id);
    const LabelId label =
        functions.of(name, [&] { return mpi_label(session.recording, session.name(name), spec); });
    // MPI_Waitall has a row for each request, and MPI_Sendrecv one for each direction.
    const std::tuple call(*time, end.time().value_or(kNoEnd), label);
    if (std::exchange(latest[&thread], call) == call) continue;
    std::ranges::transform(columns, args.begin(), &Column::word);
    session.recording.range(thread, label, *time, std::get<1>(call), args, {kCallDepth});
  }
}

}  // namespace

void read_cuda_calls(Session& session) {
  constexpr int64_t kBacktrace = 67;  // a second row of a call, which holds its stack
  for (const char* each : {"CUPTI_ACTIVITY_KIND_RUNTIME", "CUBLAS_EVENTS", "CUDNN_EVENTS"}) {
    Table table(session.database, each);
    const auto [start, end, id, name, event_class, correlation] =
        table.columns("start", "end", "globalTid", "nameId", "eventClass", "correlationId");
    Functions functions;
    while (table.next()) {
      const std::optional<Time> time = start_in(start, session.recording);
      if (!time || event_class.integer() == kBacktrace) continue;
      const LabelId label = functions.of(name, [&] {
        return session.recording.call(Domain::kCuda, without_version(session.name(name)));
      });
      session.recording.range(session.thread(id), label, *time, end.time().value_or(kNoEnd),
                              std::array{correlation.word()}, {kCallDepth});
    }
  }
}

// A communicator is known only by its handle in one process, so messages are not paired.
void read_mpi(Session& session) {
  const trace::OperationInfo::Arg bytes{std::string(kBytesArg), ArgType::kUnsigned};
  for (const MpiTable& table : {MpiTable{"MPI_P2P_EVENTS",
                                         {{"size", bytes},
                                          {"remoteRank", {"peer", ArgType::kSigned}},
                                          {"tag", {"tag", ArgType::kSigned}}}},
                                MpiTable{"MPI_COLLECTIVES_EVENTS", {{"size", bytes}}},
                                MpiTable{"MPI_START_WAIT_EVENTS"}, MpiTable{"MPI_OTHER_EVENTS"}})
    read_mpi_calls(session, table);

  Table ranks(session.database, "MPI_RANKS");
  const auto [id, rank] = ranks.columns("globalTid", "rank");
  while (ranks.next()) {
    if (rank && rank.word() < kMostRanks) session.process(id).rank = {rank.small()};
  }
}

trace::ThreadState state_in_system_call(std::string_view function) {
  using enum trace::ThreadState;
  // The file does not say what a descriptor is, so `read` and `poll` tell nothing.
  constexpr auto kStates = std::to_array<std::pair<std::string_view, trace::ThreadState>>({
      {"pthread_*lock", kLock},
      {"flock", kLock},
      {"pthread_cond_*wait", kPeers},
      {"pthread_barrier_wait", kPeers},
      {"pthread_join", kPeers},
      {"sem_*wait", kPeers},
      {"*sleep", kSleep},
      {"wait*", kChild},
      {"accept*", kSocket},
      {"connect", kSocket},
      {"recv*", kSocket},
      {"send", kSocket},
      {"send[mt]*", kSocket},
      {"pread*", kFile},
      {"pwrite*", kFile},
      {"*sync", kFile},
  });
  for (const auto& [names, state] : kStates) {
    if (pattern::matches(names, function)) return state;
  }
  return kOther;
}

void read_system_calls(Session& session) {
  const auto label_of = [&](std::string_view function) {
    using enum trace::ThreadState;
    const trace::ThreadState state = state_in_system_call(function);
    const bool only_waits = state == kLock || state == kPeers || state == kSleep ||
                            state == kChild || pattern::matches("*poll*", function) ||
                            function.ends_with("select");
    // No source records these, so they borrow a stack that an export leaves unused.
    const trace::StoredOperation operation(Domain::kUser, {"os",
                                                           std::string(function),
                                                           "",
                                                           Shape::kRange,
                                                           {},
                                                           only_waits ? Role::kWait : Role::kCall});
    return session.recording.label(session.recording.operation(operation), function);
  };
  Table table(session.database, "OSRT_API");
  const auto [start, end, id, name] = table.columns("start", "end", "globalTid", "nameId");
  Functions functions;
  while (table.next()) {
    const std::optional<Time> time = start_in(start, session.recording);
    if (!time) continue;
    session.recording.range(session.thread(id),
                            functions.of(name, [&] { return label_of(session.name(name)); }), *time,
                            end.time().value_or(kNoEnd), {}, {kCallDepth + 1});
  }
}

}  // namespace furrow::import::nsight
