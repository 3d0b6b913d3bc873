#include "rocprofv3/selected_trace.h"

#include <map>

#include "base/error.h"
#include "trace/folder.h"
#include "trace/replay.h"
#include "trace/thread_writer.h"

namespace furrow::rocprofv3 {
namespace {

class Copier {
 public:
  Copier(Records& records, trace::StreamWriter& stream, bool is_for_otf2)
      : records_(records), stream_(stream), is_for_otf2_(is_for_otf2) {}

  void next_chunk(const trace::Thread& /*thread*/) { names_.clear(); }

  void begin(const trace::Thread& thread, trace::Range& range, const trace::Range* /*parent*/) {
    const Sort* sort = records_.sorts.of(range);
    range.memo = const_cast<Sort*>(sort);
    if (sort != nullptr)
      writer_of(thread).begin(name_in_chunk(*sort, thread, range), range.start_ns, range.args);
  }

  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    if (range.memo == nullptr || (ending.unfinished && ending.ns >= thread.process->end_ns)) return;
    const Stack stack = stack_of(spec_of(static_cast<const Sort*>(range.memo)->table).domain);
    trace::ThreadWriter& writer = writer_of(thread);
    if (range.label->has_result)
      writer.set_result(stack, ending.ns, range.args[range.label->arg_count - 1]);
    writer.end(stack, ending.ns);
  }

  // It comes out of order, so it must not move its thread's time on.
  void span(const trace::Thread& thread, const trace::Event& span, trace::Ending ending) {
    const Sort* sort = records_.sorts.of(span);
    if (sort == nullptr) return;
    Name name = make_name(*sort, thread, span, Shape::kInterval, ending.unfinished);
    writer_of(thread).interval(name, thread.process->start_ns, span.start_ns, ending.ns, span.args);
  }

  void mark(const trace::Thread& thread, const trace::Event& mark) {
    const Sort* sort = is_for_otf2_ ? nullptr : records_.sorts.of(mark);
    if (sort != nullptr)
      writer_of(thread).mark(name_in_chunk(*sort, thread, mark), mark.start_ns, mark.args);
  }

  void counter(const trace::Thread& /*thread*/, const trace::Event& /*sample*/) {}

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

  static std::string category_of(const Sort& sort) {
    return lowered(std::string(spec_of(sort.table).title));
  }

  const trace::StoredOperation& operation_for(const Sort& sort, const trace::OperationInfo& from,
                                              Shape shape) {
    if (const auto found = operations_.find({&sort, shape}); found != operations_.end())
      return found->second;
    const Domain domain = spec_of(sort.table).domain;
    std::vector<ArgSpec> args;
    for (const auto& [name, type] : from.args) {
      const bool needs_no_arrow = domain == Domain::kAlloc && type == ArgType::kCorrelation;
      args.push_back({name, needs_no_arrow ? ArgType::kUnsigned : type});
    }
    trace::StoredOperation stored(domain, shape, from.op, from.kind, args);
    // Its first field is the domain, which exporters show as the category.
    stored.bytes.replace(0, trace::PayloadWriter().text(name_of(domain)).bytes().size(),
                         trace::PayloadWriter().text(category_of(sort)).bytes());
    return operations_.emplace(std::pair(&sort, shape), std::move(stored)).first->second;
  }

  Name make_name(const Sort& sort, const trace::Thread& thread, const trace::Event& event,
                 Shape shape, bool is_unfinished = false) {
    const trace::Label& label = *event.label;
    std::string text(records_.sorts.name_of(sort, thread, event));
    const auto add_tag = [&text](std::string_view key, std::string_view value) {
      text.append(1, '\0').append(key).append(1, '\0').append(value);
    };
    for (const auto& [key, value] : label.tags) add_tag(key, value);
    if (is_for_otf2_) add_tag(kCategoryTag, category_of(sort));
    if (is_unfinished) add_tag("unfinished", "true");
    return {operation_for(sort, *label.operation, shape), std::move(text)};
  }

  Name& name_in_chunk(const Sort& sort, const trace::Thread& thread, const trace::Event& event) {
    const auto [entry, is_new] =
        names_.try_emplace({event.label, records_.sorts.new_name_of(sort, thread, event)});
    if (is_new) entry->second = make_name(sort, thread, event, event.label->shape);
    return entry->second;
  }

  Records& records_;
  trace::StreamWriter& stream_;
  bool is_for_otf2_;
  std::map<std::pair<const Sort*, Shape>, trace::StoredOperation> operations_;
  std::map<std::pair<const trace::Label*, std::string_view>, Name> names_;  // with any new name
  std::map<size_t, trace::ThreadWriter> writers_;
};

}  // namespace

void write_selected_trace(Records& records, const std::filesystem::path& folder, bool is_for_otf2) {
  trace::Trace& source = records.trace;
  trace::StreamWriter stream(trace::create_trace(folder, true));
  stream.run(source.run.command, source.run.host, source.run.unix_time_ns, source.start_ns);
  constexpr uint64_t kFarOff = uint64_t{1} << 58;  // a tick is a nanosecond
  stream.clock({0, 0}, {kFarOff, kFarOff});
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
