// OpenMP's tables. Their kinds are OMPT's numbers, as those of Furrow's operations are.
#include "import/nsight/session.h"

namespace furrow::import::nsight {
namespace {

struct Construct {
  const char* table;
  Variants rows;
  const char* arg;  // the column of its first argument
};

// Outermost first, for ranges with the same times.
constexpr auto kConstructs = std::to_array<Construct>({
    {"OPENMP_EVENT_KIND_PARALLEL", Variants("parallel"), "parallelId"},
    {"OPENMP_EVENT_KIND_TASK", Variants("task"), "taskId"},
    {"OPENMP_EVENT_KIND_WORKSHARE", Variants("work"), "count"},
    {"OPENMP_EVENT_KIND_MASTER", Variants("masked"), ""},
    {"OPENMP_EVENT_KIND_SYNC_REGION", Variants("sync_region"), ""},
    {"OPENMP_EVENT_KIND_SYNC_REGION_WAIT", Variants("sync_region_wait"), ""},
    {"OPENMP_EVENT_KIND_REDUCTION", Variants("reduction"), ""},
    {"OPENMP_EVENT_KIND_MUTEX_WAIT", Variants("mutex_acquire"), "waitId"},
    {"OPENMP_EVENT_KIND_CRITICAL_SECTION", Variants("mutex_acquired"), "waitId"},
});

void add_construct(Recording& recording, const Thread& thread, Operation row, Time start, Time end,
                   Recording::Args args, uint32_t depth) {
  const OperationSpec& spec = spec_of(row);
  const LabelId label = recording.label(trace::StoredOperation::of(row), spec.title);
  if (spec.shape == Shape::kMark) return recording.mark(thread, label, start, args);
  if (spec.shape == Shape::kSpan) return recording.span(thread, label, start, end, args);
  recording.range(thread, label, start, end, args, {depth});
}

// The file gives neither a team's size nor a thread's number in it. The thread that has forked the
// team is its first, and the others follow in the order of their ids.
class Teams {
 public:
  explicit Teams(Recording& recording) : recording_(recording), parts_(recording.scratch()) {}

  void add(const Thread& thread, int64_t region, bool is_fork, Time start, Time end) {
    threads_[thread.number] = &thread;
    parts_.add(
        {thread.process->number, region, 0, is_fork ? 0 : 1 + static_cast<uint32_t>(thread.tid)},
        {thread.number, static_cast<uint64_t>(start), static_cast<uint64_t>(end)});
  }

  void write() {
    constexpr size_t kLargestTeam = 1 << 16;
    parts_.drain([this](const Spool::Key& key, Spool::Words words) {
      if (key.group != team_.group || key.time != team_.time || members_.size() == kLargestTeam)
        write_team();
      team_ = key;
      const Part part{threads_[words[0]], static_cast<Time>(words[1]), static_cast<Time>(words[2])};
      if (key.depth == 0) {
        forker_ = part.thread;
      } else {
        members_.insert(part.thread == forker_ ? members_.begin() : members_.end(), part);
      }
    });
    write_team();
  }

 private:
  struct Part {
    const Thread* thread;
    Time start;
    Time end;
  };

  void write_team() {
    for (uint64_t number = 0; const Part& part : members_) {
      const std::array<uint64_t, 3> args = {static_cast<uint64_t>(team_.time), number++,
                                            members_.size()};
      add_construct(recording_, *part.thread, operation("implicit_task"), part.start, part.end,
                    args, 1);
    }
    members_.clear();
    forker_ = nullptr;
  }

  Recording& recording_;
  Spool parts_;
  std::unordered_map<uint64_t, const Thread*> threads_;
  Spool::Key team_;
  const Thread* forker_ = nullptr;
  std::vector<Part> members_;
};

}  // namespace

void read_openmp(Session& session) {
  enum TaskKind : uint8_t { kInitial = 1, kImplicit = 2 };
  Teams teams(session.recording);
  for (uint32_t depth = 0; const Construct& construct : kConstructs) {
    Table table(session.database, construct.table);
    const auto [start, end, id, kind, region, arg] =
        table.columns("start", "end", "globalTid", "kind", "parallelId", construct.arg);
    const Role role = spec_of(construct.rows[0]).role;
    while (table.next()) {
      const std::optional<Time> from = start_in(start, session.recording);
      if (!from || (role == Role::kTask && kind.integer() == kInitial)) continue;
      const Time to = end.time().value_or(kNoEnd);
      const Thread& thread = session.thread(id);
      const bool is_member = role == Role::kTask && kind.integer() == kImplicit;
      if (is_member || role == Role::kTeam)
        teams.add(thread, region.integer(), !is_member, *from, to);
      if (!is_member) {
        add_construct(session.recording, thread, construct.rows[kind.small()], *from, to,
                      std::array{arg.word()}, depth);
      }
    }
    ++depth;
  }
  teams.write();
}

}  // namespace furrow::import::nsight
