#include "import/recording.h"

#include "base/error.h"
#include "base/units.h"
#include "import/limits.h"
#include "import/recording_writer.h"
#include "trace/read/known_names.h"

namespace furrow::import {
namespace {

void check_count(size_t count, size_t most, std::string_view things) {
  if (count > most)
    throw Error("it has over {} {}, which is the limit", readable_count(most), things);
}

}  // namespace

Recording::Recording(File stream, const std::filesystem::path& scratch, trace::Progress progress)
    : scratch_(scratch),
      progress_(std::move(progress)),
      stream_(std::move(stream)),
      labels_(scratch),
      events_(scratch),
      launches_(scratch) {}

Process& Recording::process(int64_t pid) {
  Process*& process = processes_by_pid_[pid];
  if (process == nullptr) {
    check_count(processes_by_pid_.size(), kMostThreads, "processes");
    process = &processes_.emplace_back(static_cast<uint32_t>(processes_.size()), pid);
  }
  return *process;
}

Thread& Recording::thread(Process& process, int64_t tid) {
  Thread*& thread = threads_by_tid_[{process.number, tid}];
  if (thread == nullptr) {
    check_count(threads_by_tid_.size(), kMostThreads, "threads");
    thread = &threads_.emplace_back(static_cast<uint32_t>(threads_.size()), &process, tid);
  }
  return *thread;
}

const trace::StoredOperation& Recording::operation(const trace::StoredOperation& wanted) {
  check_count(builder_.operation_count(), kMostOperations, "kinds of event");
  return builder_.operation(wanted);
}

LabelId Recording::call(Domain domain, std::string_view function) {
  function = function.substr(0, std::min(function.find('\0'), kMaxNameBytes));
  text_.assign(1, static_cast<char>(domain)).append(function);
  LabelId& id = calls_[text_];
  if (id != LabelId{}) return id;
  const auto info = std::make_shared<trace::OperationInfo>(
      trace::OperationInfo{std::string(name_of(domain)),
                           std::string(function),
                           "",
                           Shape::kRange,
                           {{std::string(kCorrelationArg), ArgType::kCorrelation}}});
  trace::Label named;
  named.operation = info;
  named.name = function;
  trace::infer_role(named, *info);
  return id = label(operation({domain, *info}), function);
}

bool Recording::admit(Time start, Time& end) {
  if (end < start) {
    mended("events that end before they start, which now take no time");
    end = start;
  }
  const Time last = end == kNoEnd ? start : end;
  if (start < -kLatestTime || last > kLatestTime || distance(start, last) > kLongestEvent) {
    unreadable("their times are impossible");
    return false;
  }
  Era& era = eras_[distance(-kLatestTime, start) / kLongestEvent];
  era = {std::min(era.first, start), std::max(era.last, last), era.events + 1};
  is_empty_ = false;
  return true;
}

// A time of 0 among Unix times, as for work that a runtime could not time, must not spoil the rest.
void Recording::choose_period() {
  const auto* busiest = std::ranges::max_element(eras_, {}, &Era::events);
  for (const Era& era : eras_) {
    if (std::abs(&era - busiest) > 1) {
      unreadable("their times are months from all others", era.events);
    } else {
      first_ = std::min(first_, era.first);
      last_ = std::max(last_, era.last);
    }
  }
  if (is_empty_) first_ = last_ = 0;
}

void Recording::add(Record record, const Thread& thread, LabelId label, Time start, Time end,
                    Args args, Nesting nesting) {
  if (!admit(start, end)) return;
  const uint64_t length = end == kNoEnd ? kEndless : distance(start, end);
  events_.add({thread.process->number, start, length, nesting.depth},
              {pack(record, thread.number), static_cast<uint64_t>(label), nesting.operator_id},
              args);
}

void Recording::range(const Thread& thread, LabelId label, Time start, Time end, Args args,
                      Nesting nesting) {
  add(Record::kRange, thread, label, start, end, args, nesting);
}

void Recording::span(const Thread& thread, LabelId label, Time start, Time end, Args args) {
  add(Record::kSpan, thread, label, start, end, args, {});
}

void Recording::mark(const Thread& thread, LabelId label, Time time, Args args, bool closes) {
  if (!admit(time, time)) return;
  events_.add({thread.process->number, time, closes ? kEndless + 1 : 0, ~0U},
              {pack(Record::kMark, thread.number), static_cast<uint64_t>(label), 0}, args);
}

void Recording::sample(const Thread& thread, Time time, uint64_t weight_ns,
                       trace::ThreadState state, trace::CallStackId stack) {
  weight_ns = std::min<uint64_t>(weight_ns, kLongestEvent);
  if (!admit(std::max(time, -kLatestTime) - static_cast<Time>(weight_ns), time)) return;
  events_.add({thread.process->number, time}, {pack(Record::kSample, thread.number), weight_ns,
                                               index_of(state), static_cast<uint32_t>(stack)});
}

void Recording::add_work(const Process& process, const Launch& launch,
                         trace::DeviceTracks::Work work, std::string_view name, Time start,
                         Time end, const WorkFacts& facts) {
  if (!admit(start, end)) return;
  name = name.substr(0, name.find('\0'));
  if (!facts.tags.empty()) name = text_.assign(name).append(facts.tags);
  work.set_cause(launch.correlation, facts.launcher);
  launches_.add(
      launch_key(process, launch.correlation, Record::kKernel),
      {pack(work.is_copy ? Record::kCopy : Record::kKernel, static_cast<uint32_t>(launch.device)),
       launch.queue, static_cast<uint64_t>(labels_.add(nullptr, name)),
       static_cast<uint64_t>(start), static_cast<uint64_t>(end)},
      work.args);
}

void Recording::kernel(const Process& process, const KernelLaunch& launch, Time start, Time end,
                       const WorkFacts& facts) {
  add_work(process, launch, trace::DeviceTracks::Work::of_kernel(launch, launch), launch.symbol,
           start, end, facts);
}

void Recording::copy(const Process& process, const CopyLaunch& launch, Time start, Time end,
                     const WorkFacts& facts) {
  add_work(process, launch, trace::DeviceTracks::Work::of_copy(launch, launch), name_of(launch),
           start, end, facts);
}

void Recording::copy_size(const Process& process, uint64_t correlation, uint64_t bytes) {
  launches_.add(launch_key(process, correlation, Record::kCopySize),
                {pack(Record::kCopySize, 0), bytes});
}

void Recording::queue_wait(const Process& process, const Launch& waiter, uint64_t awaited_queue) {
  launches_.add(launch_key(process, waiter.correlation, Record::kQueueWait),
                {pack(Record::kQueueWait, static_cast<uint32_t>(waiter.device)), waiter.queue,
                 awaited_queue});
}

void Recording::cut_short() { notices_[{Notice::kImportCutShort, file_name}] = 1; }

void Recording::note(Notice notice, std::string_view detail, uint64_t count) {
  if (count != 0) notices_[{notice, std::string(detail)}] += count;
}

void Recording::progress(double fraction) const {
  if (progress_) progress_(kReadingShare * fraction);
}

void Recording::finish() {
  choose_period();
  RecordingWriter(*this).write();
  if (stream_.error() != 0) throw Error("cannot write the trace: {}", reason(stream_.error()));
}

}  // namespace furrow::import
