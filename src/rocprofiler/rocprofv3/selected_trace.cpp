#include "rocprofiler/rocprofv3/selected_trace.h"

#include <map>

#include "base/error.h"
#include "trace/format/folder.h"
#include "trace/format/label_text.h"
#include "trace/read/null_consumer.h"
#include "trace/read/replay.h"
#include "trace/write/thread_writer.h"

namespace furrow::rocprofv3 {
namespace {

class Copier : public trace::NullConsumer {
 public:
  Copier(Records& records, trace::StreamWriter& stream, bool is_for_otf2)
      : records_(records), stream_(stream), is_for_otf2_(is_for_otf2) {}

  void next_chunk(const trace::Thread& /*thread*/) { names_.clear(); }

  void begin(const trace::Thread& thread, trace::Range& range, const trace::Range* /*parent*/) {
    const RecordType* record_type = records_.classifier.of(range);
    range.memo = const_cast<RecordType*>(record_type);
    if (record_type != nullptr)
      writer_of(thread).begin(name_in_chunk(*record_type, thread, range), range.start_ns,
                              range.args);
  }

  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    if (range.memo == nullptr || (ending.unfinished && ending.ns >= thread.process->end_ns)) return;
    const Stack stack = stack_of(spec_of(static_cast<const RecordType*>(range.memo)->table).domain);
    trace::ThreadWriter& writer = writer_of(thread);
    if (range.label->has_result)
      writer.set_result(stack, ending.ns, range.args[range.label->arg_count - 1]);
    writer.end(stack, ending.ns);
  }

  // It comes out of order, so it must not move its thread's time on.
  void span(const trace::Thread& thread, const trace::Event& span, trace::Ending ending) {
    const RecordType* record_type = records_.classifier.of(span);
    if (record_type == nullptr) return;
    Name name = make_name(*record_type, thread, span, Shape::kInterval, ending.unfinished);
    writer_of(thread).interval(name, thread.process->start_ns, span.start_ns, ending.ns, span.args);
  }

  void mark(const trace::Thread& thread, const trace::Event& mark) {
    const RecordType* record_type = is_for_otf2_ ? nullptr : records_.classifier.of(mark);
    if (record_type != nullptr)
      writer_of(thread).mark(name_in_chunk(*record_type, thread, mark), mark.start_ns, mark.args);
  }

  void flush() {
    for (auto& [index, writer] : writers_) writer.flush();
  }

  static trace::Origin origin_of(const trace::Process& process) {
    return {.process = static_cast<uint32_t>(process.index + 1), .pid = process.pid};
  }

 private:
  using Name = trace::ThreadWriter::Name;

  trace::ThreadWriter& writer_of(const trace::Thread& thread) {
    trace::Origin origin = origin_of(*thread.process);
    origin.thread = static_cast<uint32_t>(thread.index + 1);
    origin.tid = thread.tid;
    const auto [entry, is_new] = writers_.try_emplace(thread.index, stream_, origin);
    if (is_new) stream_.thread(origin, thread.name, thread.track);
    return entry->second;
  }

  static std::string category_of(const RecordType& record_type) {
    return lowered(std::string(spec_of(record_type.table).title));
  }

  const trace::StoredOperation& operation_for(const RecordType& record_type,
                                              const trace::OperationInfo& from, Shape shape) {
    if (const auto found = operations_.find({&record_type, shape}); found != operations_.end())
      return found->second;
    const Domain domain = spec_of(record_type.table).domain;
    trace::OperationInfo info = from;
    info.domain = category_of(record_type);  // which exporters show as the category
    info.shape = shape;
    info.set_role(Role::kAnnotation, Detail::kNone);  // the category alone says what it is
    for (auto& [name, type] : info.args) {
      const bool needs_no_arrow = domain == Domain::kAlloc && type == ArgType::kCorrelation;
      if (needs_no_arrow) type = ArgType::kUnsigned;
    }
    trace::StoredOperation stored(domain, info);
    return operations_.emplace(std::pair(&record_type, shape), std::move(stored)).first->second;
  }

  Name make_name(const RecordType& record_type, const trace::Thread& thread,
                 const trace::Event& event, Shape shape, bool is_unfinished = false) {
    const trace::Label& label = *event.label;
    std::string text(records_.classifier.name_of(record_type, thread, event));
    for (const auto& [key, value] : label.tags) trace::add_tag(text, key, value);
    if (is_for_otf2_) trace::add_tag(text, kCategoryTag, category_of(record_type));
    if (is_unfinished) trace::add_tag(text, "unfinished", "true");
    return {operation_for(record_type, *label.operation, shape), std::move(text)};
  }

  Name& name_in_chunk(const RecordType& record_type, const trace::Thread& thread,
                      const trace::Event& event) {
    const auto [entry, is_new] = names_.try_emplace(
        {event.label, records_.classifier.new_name_of(record_type, thread, event)});
    if (is_new) entry->second = make_name(record_type, thread, event, event.label->shape);
    return entry->second;
  }

  Records& records_;
  trace::StreamWriter& stream_;
  bool is_for_otf2_;
  std::map<std::pair<const RecordType*, Shape>, trace::StoredOperation> operations_;
  std::map<std::pair<const trace::Label*, std::string_view>, Name> names_;  // with any new name
  std::map<size_t, trace::ThreadWriter> writers_;
};

}  // namespace

void write_selected_trace(Records& records, const std::filesystem::path& folder, bool is_for_otf2) {
  trace::Trace& source = records.trace;
  trace::StreamWriter stream(trace::create_trace(folder, true));
  stream.run(source.run.command, source.run.host, source.run.unix_time_ns, source.start_ns);
  stream.tick_in_nanoseconds();
  for (const auto& [index, image] : records.images) {
    const trace::Process& process = source.processes[index];
    stream.process(Copier::origin_of(process), process.command, process.start_ns, process.rank);
  }
  Copier copier(records, stream, is_for_otf2);
  trace::replay(source, copier);
  copier.flush();
  for (const auto& [index, image] : records.images) {
    stream.process_end(Copier::origin_of(source.processes[index]), source.processes[index].end_ns);
  }
  stream.end(source.run.outcome, source.end_ns);
  stream.flush();
  if (stream.error() != 0)
    throw Error("cannot write in {}: {}", folder.string(), reason(stream.error()));
}

}  // namespace furrow::rocprofv3
