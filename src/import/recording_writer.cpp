#include "import/recording_writer.h"

#include <algorithm>
#include <ranges>

#include "import/limits.h"
#include "trace/format/limits.h"

namespace furrow::import {
namespace {

// Files also have negative ids, addresses and hashes of names.
uint32_t usable_id(int64_t id, uint32_t number) {
  constexpr uint32_t kFirstMadeUp = 900'000'000;
  return id >= 0 && id < kFirstMadeUp ? static_cast<uint32_t>(id) : kFirstMadeUp + number;
}

size_t correlation_in(const trace::StoredOperation& operation) {
  trace::PayloadReader in(operation.args);
  for (size_t at = 0, count = in.number(); at < count; ++at) {
    in.text();
    if (in.number() == static_cast<uint64_t>(ArgType::kCorrelation)) return at;
  }
  return Spool::kMostWords;
}

}  // namespace

RecordingWriter::RecordingWriter(Recording& recording)
    : in_(recording),
      records_(in_.events_.size() + in_.launches_.size()),
      outputs_(in_.processes_.size()),
      threads_(in_.threads_.size()) {}

void RecordingWriter::write() {
  constexpr Time kYear2001 = 978'307'200'000'000'000;
  const Time offset_ns = std::clamp(in_.offset_ns, -kLatestTime + 1, kLatestTime - 1);
  const Time origin_ns = std::clamp<Time>(in_.first_ + offset_ns, 0, kLatestTime);
  for (const Process& process : in_.processes_) {
    if (in_.command.empty()) in_.command = process.command;
  }
  if (in_.command.empty()) in_.command = {in_.file_name};
  for (Process& process : in_.processes_) {
    if (process.command.empty()) process.command = in_.command;
  }
  in_.stream_.run(in_.command, in_.host,
                  origin_ns > kYear2001 ? static_cast<uint64_t>(origin_ns) : 0, 0);
  in_.stream_.tick_in_nanoseconds(static_cast<uint64_t>(origin_ns));

  in_.events_.drain([this](const Spool::Key& key, Spool::Words words) { write_event(key, words); });
  end_threads();
  Spool by_time(in_.scratch_);
  join_work(by_time);
  by_time.drain([this](const Spool::Key& key, Spool::Words words) { write_work(key, words); });

  for (const Process& process : in_.processes_) {
    if (trace::ProcessBuilder* output = outputs_[process.number])
      output->end(ticks(std::clamp(process.end.value_or(in_.last_), in_.first_, in_.last_)));
  }
  for (const auto& [what, count] : in_.notices_) in_.stream_.notice(what.first, count, what.second);
  in_.builder_.finish(in_.outcome, ticks(in_.last_));
}

trace::ProcessBuilder& RecordingWriter::output_of(const Process& process) {
  trace::ProcessBuilder*& output = outputs_[process.number];
  if (output == nullptr) {
    output = &in_.builder_.process(
        usable_id(process.pid, process.number), process.command,
        ticks(std::clamp(process.start.value_or(in_.first_), in_.first_, in_.last_)), process.rank);
    for (const auto& [number, model] : process.devices)
      output->devices.describe({number, -1, 0, model});
  }
  return *output;
}

uint32_t RecordingWriter::tid_of(const Thread& thread) {
  return usable_id(thread.tid, thread.number);
}

// Valid until the next call.
RecordingWriter::Label& RecordingWriter::label(LabelId id) {
  constexpr size_t kMostBytes = 24 << 20;
  if (label_bytes_ > kMostBytes) {
    labels_.clear();
    label_bytes_ = 0;
  }
  const auto [entry, is_new] = labels_.try_emplace(id);
  Label& found = entry->second;
  if (!is_new) return found;
  found.stored = in_.labels_.get(id);
  label_bytes_ += sizeof found + found.stored.text.size();
  if (found.stored.operation == nullptr) return found;

  const Domain domain = found.stored.operation->domain;
  found.correlation_at = correlation_in(*found.stored.operation);
  found.stack = stack_of(domain);
  trace::Label read;
  trace::read_label_text(found.stored.text, read);
  if (read.scope().empty()) return found;
  const std::string scope = static_cast<char>(domain) + std::string(read.scope());
  if (const size_t next = kDomains.size() + scopes_.size(); next < kStacks)
    scopes_.try_emplace(scope, static_cast<Stack>(next));
  if (scopes_.contains(scope)) found.stack = scopes_[scope];
  return found;
}

trace::Track::Name& RecordingWriter::name_on(const Thread& thread, Label& of) {
  const auto [entry, is_new] =
      of.names.try_emplace(thread.number, *of.stored.operation, of.stored.text, of.stack);
  if (is_new) label_bytes_ += 2 * sizeof(trace::Track::Name) + of.stored.text.size();
  return entry->second;
}

void RecordingWriter::count_record() {
  constexpr uint64_t kRecordsPerReport = 1 << 16;
  // Each track keeps buffers, and a file may have thousands.
  constexpr uint64_t kRecordsPerFlush = 1 << 20;
  if (++done_ % kRecordsPerReport == 0 && in_.progress_) {
    const double share = static_cast<double>(done_) / static_cast<double>(records_);
    in_.progress_(kReadingShare + (1 - kReadingShare) * share);
  }
  if (done_ % kRecordsPerFlush == 0) in_.builder_.flush();
}

void RecordingWriter::write_event(const Spool::Key& key, Spool::Words words) {
  count_record();
  const auto record = static_cast<Record>(words[0]);
  if (!in_.is_in_period(key.time - (record == Record::kSample ? static_cast<Time>(words[1]) : 0)))
    return;
  const Thread& thread = in_.threads_[words[0] >> 32];
  if (thread.process != current_) {
    end_threads();
    current_ = thread.process;
  }
  ThreadState& state = threads_[thread.number];
  if (state.track == nullptr && !state.has_samples) current_threads_.push_back(&thread);
  if (record == Record::kSample) return add_sample(thread, key.time, words);
  if (state.track == nullptr) {
    state.track = &output_of(*current_).thread(tid_of(thread));
    state.track->set_name(thread.name);
  }

  const LabelId id{words[1]};
  Label& of = label(id);
  const Spool::Words given = words.subspan(3);
  trace::Track::Values args;  // NOLINT(*-member-init): only the operation's are read
  for (size_t at = 0; at < of.stored.operation->arg_count; ++at)
    args[at] = at < given.size() ? given[at] : 0;
  const Ticks time = ticks(key.time);
  if (state.next_end <= time) end_ranges(state, record == Record::kMark ? time : time + 1);
  if (record == Record::kRange) return write_range(thread, of, id, key, words[2], args);
  if (record == Record::kSpan) return write_span(*state.track, of, key, args);
  state.track->mark(name_on(thread, of), time, args.data());
}

void RecordingWriter::write_range(const Thread& thread, Label& of, LabelId id,
                                  const Spool::Key& key, uint64_t operator_id,
                                  const trace::Track::Values& args) {
  ThreadState& state = threads_[thread.number];
  const trace::StoredOperation& operation = *of.stored.operation;
  const Ticks start = ticks(key.time);
  const Ticks end = key.length == kEndless ? kEndless : start + key.length;
  if (of.correlation_at < operation.arg_count && args[of.correlation_at] != 0) {
    const Context cause = context_of(state, operator_id);
    in_.launches_.add(
        launch_key(*current_, args[of.correlation_at], Record::kCause),
        {pack(Record::kCause, tid_of(thread)), static_cast<uint64_t>(cause.annotation),
         static_cast<uint64_t>(cause.inner_operator), static_cast<uint64_t>(cause.outer_operator)});
  }

  const auto outwards = state.open | std::views::reverse;
  const auto parent = std::ranges::find(outwards, of.stack, &OpenRange::stack);
  if (state.open.size() == kMostImportedDepth || (parent != outwards.end() && end > parent->end)) {
    in_.mended("ranges that do not nest, which are kept as spans");
    return write_span(*state.track, of, key, args);
  }
  Context context = context_of(state, 0);
  context.enter(operation, id);
  state.track->begin(name_on(thread, of), start, args.data());
  state.open.push_back(
      {end, of.stack, operation.role == Role::kOperator ? operator_id : 0, context});
  state.next_end = std::min(state.next_end, end);
}

void RecordingWriter::write_span(trace::Track& track, const Label& of, const Spool::Key& key,
                                 const trace::Track::Values& args) {
  const Ticks start = ticks(key.time);
  const Shape shape = key.length == kEndless ? Shape::kSpan : Shape::kInterval;
  trace::Track::Name& name =
      track.name(in_.builder_.operation(*of.stored.operation, shape), of.stored.text);
  if (shape == Shape::kSpan) return track.start(name, start, ++spans_, args.data());
  track.interval(name, start, start, start + key.length, args.data());
}

// Ranges of different stacks may cross, so the first to end need not be the innermost.
void RecordingWriter::end_ranges(ThreadState& state, Ticks before) {
  std::vector<OpenRange>& open = state.open;
  while (state.next_end < before) {
    const auto first =
        std::ranges::find(open | std::views::reverse, state.next_end, &OpenRange::end).base() - 1;
    state.track->end(first->stack, first->end);
    // Those that began inside it are no longer in it.
    const Context outside = first == open.begin() ? Context{} : first[-1].context;
    for (auto inner = first + 1; inner != open.end(); ++inner) {
      for (const auto part :
           {&Context::annotation, &Context::inner_operator, &Context::outer_operator}) {
        if (inner->context.*part == first->context.*part) inner->context.*part = outside.*part;
      }
    }
    open.erase(first);
    state.next_end = kEndless;
    for (const OpenRange& range : open) state.next_end = std::min(state.next_end, range.end);
  }
}

RecordingWriter::Context RecordingWriter::context_of(const ThreadState& state,
                                                     uint64_t operator_id) const {
  constexpr size_t kMostSearched = 256;
  const Context own = state.open.empty() ? Context{} : state.open.back().context;
  if (own.inner_operator != LabelId{} || operator_id == 0) return own;
  for (const Thread* other : current_threads_ | std::views::take(kMostSearched)) {
    const std::vector<OpenRange>& open = threads_[other->number].open;
    const auto found = std::ranges::find(open, operator_id, &OpenRange::operator_id);
    if (found != open.end()) return found->context;
  }
  return own;
}

void RecordingWriter::add_sample(const Thread& thread, Time time, Spool::Words words) {
  threads_[thread.number].has_samples = true;
  samples_.push_back({thread.number + 1, ticks(time), words[1],
                      static_cast<trace::ThreadState>(words[2]),
                      static_cast<trace::CallStackId>(words[3])});
  if (samples_.size() == trace::kMostChunkSamples) write_samples();
}

void RecordingWriter::write_samples() {
  if (samples_.empty()) return;
  Ticks since = kEndless;
  for (const trace::StoredSample& sample : samples_)
    since = std::min(since, sample.time - sample.weight_ns);
  sampled_since_ = std::min(since, sampled_since_.value_or(since));
  const trace::Origin origin{.process = current_->number + 1,
                             .pid = usable_id(current_->pid, current_->number)};
  in_.builder_.write_stacks();
  in_.stream_.sampled_process(origin, current_->command, *sampled_since_, current_->sampling,
                              current_->rank);
  for (const Thread* thread : current_threads_) {
    if (!threads_[thread->number].has_samples) continue;
    in_.stream_.sampled_thread({origin.process, thread->number + 1, origin.pid, tid_of(*thread)},
                               thread->name, "");
  }
  in_.stream_.samples(origin, samples_, since);
  samples_.clear();
}

void RecordingWriter::end_threads() {
  write_samples();
  sampled_since_.reset();
  for (const Thread* thread : std::exchange(current_threads_, {})) {
    ThreadState& state = threads_[thread->number];
    if (state.track == nullptr) continue;
    end_ranges(state, kEndless);
    state.track->flush();
  }
}

}  // namespace furrow::import
