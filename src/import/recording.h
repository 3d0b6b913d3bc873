// What one of another tool's files holds. An importer tells it the events in any order:
//
//   Process& process = recording.process(pid);
//   recording.range(recording.thread(process, tid), recording.call(Domain::kCuda, name), start,
//   end,
//                   std::array{correlation});
//   recording.kernel(process, launch, start, end);
//
// It sorts them in bounded memory, nests ranges, joins device work to the call, the operator and
// the annotation that launched it, and writes one stream through the trace's builder.
#pragma once

#include <deque>
#include <filesystem>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <unordered_map>

#include "import/label_store.h"
#include "import/limits.h"
#include "trace/read/trace.h"
#include "trace/write/builder.h"

namespace furrow::import {

using Time = int64_t;  // in ns, on the file's own clock
// For a range that was still open when the file ended.
inline constexpr Time kNoEnd = std::numeric_limits<Time>::max();

// All but its `number` may be set until the end.
struct Process {
  uint32_t number = 0;
  int64_t pid = 0;  // one that no kernel would give is replaced
  std::vector<std::string> command{};
  Rank rank{};
  std::map<int32_t, std::string> devices{};        // their models
  std::map<trace::TrackId, std::string> queues{};  // names, as "queue 7, main" or "copies"
  trace::Sampling sampling{};
  std::optional<Time> start{};  // it ends an earlier process with the same pid, as an exec does
  std::optional<Time> end{};    // of its ranges that have none; by default, the file's
};

struct Thread {
  uint32_t number = 0;
  const Process* process = nullptr;
  int64_t tid = 0;
  std::string name{};
};

// What a file may know of a range's place among the others.
struct Nesting {
  // Of ranges with the same start and end, the shallower holds the deeper, and else the one that
  // was told first does.
  uint32_t depth = 0;
  // Joins a call to the operator with the same id, should the file have them on different threads.
  uint64_t operator_id = 0;
};

// What a file may know of device work beyond its launch.
struct WorkFacts {
  std::string_view tags{};  // as add_tag makes them
  uint32_t launcher = 0;    // a tid, for work whose call is not in the file
};

class Recording {
 public:
  // One for each of the operation's arguments. Those that are left out are 0.
  using Args = std::span<const uint64_t>;

  // Temporary files go into `scratch`.
  Recording(File stream, const std::filesystem::path& scratch, trace::Progress progress = {});

  // Each is made at the first call. They throw an Error past the limit on threads.
  Process& process(int64_t pid);
  Thread& thread(Process& process, int64_t tid);

  // It lasts as long as the recording. Throws an Error past the limit on operations.
  const trace::StoredOperation& operation(const trace::StoredOperation& wanted);
  // `operation` is from that, or is static. Ranges nest among those of their domain or scope.
  LabelId label(const trace::StoredOperation& operation, std::string_view text) {
    return labels_.add(&operation, text);
  }
  // Of a function of CUDA, HIP, MPI or the like, with the role that its name implies. Its one
  // argument is the correlation.
  LabelId call(Domain domain, std::string_view function);

  // One that does not nest is kept as a span, and counted.
  void range(const Thread& thread, LabelId label, Time start, Time end, Args args = {},
             Nesting nesting = {});
  void span(const Thread& thread, LabelId label, Time start, Time end, Args args = {});
  // For counters too. At the instant where one range ends and the next begins it lies in the next,
  // unless it `closes` the former.
  void mark(const Thread& thread, LabelId label, Time time, Args args = {}, bool closes = false);

  // Work is joined to the range of its process that has the same correlation, unless that is 0.
  void kernel(const Process& process, const KernelLaunch& launch, Time start, Time end,
              const WorkFacts& facts = {});
  void copy(const Process& process, const CopyLaunch& launch, Time start, Time end,
            const WorkFacts& facts = {});
  // For a file that has a copy's size only in its call.
  void copy_size(const Process& process, uint64_t correlation, uint64_t bytes);
  // The call of that correlation has told the queue to wait for another.
  void queue_wait(const Process& process, const Launch& waiter, uint64_t awaited_queue);

  // It stands for `weight_ns` that end at `time`. Its stack is from `builder`.
  void sample(const Thread& thread, Time time, uint64_t weight_ns, trace::ThreadState state,
              trace::CallStackId stack);
  trace::Builder& builder() { return builder_; }

  // `what` is a plural, as "ranges that end before they start". It must not quote the file.
  void mended(std::string_view what, uint64_t count = 1) {
    note(Notice::kImportMended, what, count);
  }
  // Of what is whole, and has no place in a trace.
  void left_out(std::string_view what, uint64_t count = 1) {
    note(Notice::kImportLeftOut, what, count);
  }
  // Of events that are lost. `cause` follows "because".
  void unreadable(std::string_view cause, uint64_t count = 1) {
    note(Notice::kImportUnreadable, cause, count);
  }
  void cut_short();
  void note(Notice notice, std::string_view detail, uint64_t count = 1);

  // How much of the file has been read, from 0 to 1.
  void progress(double fraction) const;
  [[nodiscard]] const std::filesystem::path& scratch() const { return scratch_; }
  [[nodiscard]] bool is_empty() const { return is_empty_; }

  // Throws an Error if the stream cannot be written.
  void finish();

  // These may be set until then.
  std::vector<std::string> command;  // by default that of the first process, or else `file_name`
  std::string file_name;
  std::string host;
  // Added to all times. Where the file knows it, it makes them Unix time, so that files agree.
  Time offset_ns = 0;
  trace::Outcome outcome;
  // The run is longer than its events, where the file says so.
  void extend_to(Time time) { admit(time, time); }

 private:
  friend class RecordingWriter;
  enum class Record : uint8_t {
    kRange,
    kSpan,
    kMark,
    kSample,
    kCause,
    kCopySize,
    kQueueWait,
    kKernel,
    kCopy
  };

  // The events that begin in one stretch of time, as long as the longest event.
  struct Era {
    Time first = kNoEnd;
    Time last = -kNoEnd;
    uint64_t events = 0;
  };

  void choose_period();
  [[nodiscard]] bool is_in_period(Time start) const { return first_ <= start && start <= last_; }
  bool admit(Time start, Time& end);
  void add(Record record, const Thread& thread, LabelId label, Time start, Time end, Args args,
           Nesting nesting);
  void add_work(const Process& process, const Launch& launch, trace::DeviceTracks::Work work,
                std::string_view name, Time start, Time end, const WorkFacts& facts);

  std::filesystem::path scratch_;
  trace::Progress progress_;
  trace::StreamWriter stream_;
  trace::Builder builder_{stream_};
  LabelStore labels_;
  Spool events_;    // of threads, by process and time
  Spool launches_;  // work and its causes, by process and correlation
  std::deque<Process> processes_;
  std::deque<Thread> threads_;
  std::map<int64_t, Process*> processes_by_pid_;
  std::map<std::pair<uint32_t, int64_t>, Thread*> threads_by_tid_;
  std::unordered_map<std::string, LabelId> calls_;
  std::map<std::pair<Notice, std::string>, uint64_t> notices_;
  std::string text_;
  std::array<Era, 2 * (kLatestTime / kLongestEvent) + 1> eras_{};
  bool is_empty_ = true;
  Time first_ = kNoEnd;  // of the period that is kept
  Time last_ = -kNoEnd;
};

}  // namespace furrow::import
