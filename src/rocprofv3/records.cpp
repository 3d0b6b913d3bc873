#include "rocprofv3/records.h"

#include <algorithm>

#include "collector/function_name.h"
#include "trace/replay.h"

namespace furrow::rocprofv3 {
namespace {

// Gives each event whole, once it has ended.
template <typename Use>
struct WholeEvents {
  void next_chunk(const trace::Thread& /*thread*/) {}
  void begin(const trace::Thread& /*thread*/, trace::Range& /*range*/,
             const trace::Range* /*parent*/) {}
  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    use(thread, range, ending);
  }
  void span(const trace::Thread& thread, const trace::Event& span, trace::Ending ending) {
    use(thread, span, ending);
  }
  void mark(const trace::Thread& thread, const trace::Event& mark) {
    use(thread, mark, {mark.start_ns, false});
  }
  void counter(const trace::Thread& /*thread*/, const trace::Event& /*sample*/) {}

  Use use;
};

template <typename Use>
void for_each_event(trace::Trace& trace, Use use) {
  WholeEvents<Use> consumer{use};
  trace::replay(trace, consumer);
}

// The loader's marks are named "OPERATION: TEXT".
void note_load(Image& image, const trace::Event& mark) {
  const trace::Label& label = *mark.label;
  const std::string& op = label.operation->op;
  const std::string text = label.name.substr(std::min(op.size() + 2, label.name.size()));
  const auto arg = [&](std::string_view name) {
    const size_t at = place_of(label, name);
    return at < label.arg_count ? mark.args[at] : 0;
  };
  if (op == "code object loaded") {
    image.code_objects[arg("code_object")] = {text, static_cast<int32_t>(arg("device")),
                                              arg("base"), arg("bytes")};
  } else if (op == "kernel symbol") {
    image.kernels[arg("kernel_id")] = {text,
                                       collector::kernel_name(text),
                                       arg("code_object"),
                                       arg("address"),
                                       arg("sgprs"),
                                       arg("vgprs"),
                                       arg("accumulation_vgprs")};
  }
}

void find_agents(Record& record, const trace::Thread& thread, Agents& agents) {
  const auto agent = [&](Arg arg) { return &agents.of_device(static_cast<int32_t>(record[arg])); };
  switch (record.sort.table) {
    case Table::kKernel: record.agent = &agents.of_device(thread.track.device); break;
    case Table::kCopy:
      record.source = agent(Arg::kSource);
      record.agent = agent(Arg::kDestination);
      break;
    case Table::kAllocation:
    case Table::kScratch: record.agent = agent(Arg::kDevice); break;
    default: break;
  }
}

trace::Trace& narrowed(trace::Trace& trace, uint32_t pid) {
  trace.filter.pids = {pid};
  return trace;
}

template <typename Map>
uint64_t last_key(const Map& map) {
  return map.empty() ? 0 : map.rbegin()->first;
}

}  // namespace

Records::Records(trace::Trace& source, uint32_t pid, const Job& wanted, Agents& known_agents)
    : trace(narrowed(source, pid)), job(wanted), agents(known_agents), sorts(wanted, trace) {
  for (const trace::Process& each : trace.processes) {
    if (each.pid != pid) continue;
    start_ns = std::min(start_ns, each.start_ns);
    if (process == nullptr || each.start_ns > process->start_ns) process = &each;
    images[each.index] = {};
  }

  for_each_event(trace, [this](const trace::Thread& thread, const trace::Event& event,
                               trace::Ending ending) { survey(thread, event, ending); });

  Image::Ids offset;
  for (auto& [index, image] : images) {
    image.offset = offset;
    offset.correlation += image.last_correlation;
    offset.kernel += last_key(image.kernels);
    offset.code_object += last_key(image.code_objects);
    for (const auto& [id, object] : image.code_objects) agents.of_device(object.device);
  }
  last_correlation_ = offset.correlation;
}

void Records::survey(const trace::Thread& thread, const trace::Event& event, trace::Ending ending) {
  const trace::Label& label = *event.label;
  Image& image = images[thread.process->index];
  if (label.shape == Shape::kMark && label.operation->domain == name_of(Domain::kKernel))
    note_load(image, event);
  if (thread.process == process && label.operation->op == "variable") {
    const size_t equals = label.name.find('=');
    variables[label.name.substr(0, equals)] = label.name.substr(equals + 1);
  }
  const Sort* sort = sorts.of(event);
  if (sort == nullptr) return;

  ++counts[sort->table];
  if (ending.unfinished) ++unfinished;
  image.last_correlation = std::max(image.last_correlation, event.correlation());
  Record record{*sort, event, "", 0, 0, 0, 0};
  find_agents(record, thread, agents);  // so that their list is whole before any file has it
  if (sort->table != Table::kKernel) return;

  // Its load is not in the trace if recording was paused then.
  if (const auto [entry, is_new] = image.kernels.try_emplace(record[Arg::kKernelId]); is_new) {
    entry->second = {std::string(KernelNames::of(label).symbol), label.name};
  }
  if (const std::string_view name = sorts.new_name_of(*sort, thread, event);
      !name.empty() && !new_name_ids.contains(name)) {
    new_name_ids.emplace(name, new_name_ids.size() + 1);
  }
}

void Records::for_each(Table table, const std::function<void(const Record&)>& use) {
  if (counts[table] == 0) return;
  // Records with no id in the trace, as those of ROCTx, are numbered after all that have one.
  uint64_t spare_id = last_correlation_;
  for_each_event(trace,
                 [&](const trace::Thread& thread, const trace::Event& event, trace::Ending ending) {
                   const Sort* sort = sorts.of(event);
                   if (sort == nullptr) return;
                   const uint64_t id = event.correlation();
                   if (id == 0) ++spare_id;
                   if (sort->table != table) return;

                   const Image::Ids& offset = images[thread.process->index].offset;
                   Record record{*sort,
                                 event,
                                 sorts.name_of(*sort, thread, event),
                                 event.start_ns,
                                 ending.ns,
                                 thread.is_device() ? sort->value(event, Arg::kThread) : thread.tid,
                                 id != 0 ? offset.correlation + id : spare_id,
                                 offset.kernel + sort->value(event, Arg::kKernelId),
                                 thread.track.queue};
                   record.is_renamed = !sorts.new_name_of(*sort, thread, event).empty();
                   find_agents(record, thread, agents);
                   use(record);
                 });
}

bool Records::is_empty() const { return std::ranges::max(counts) == 0; }

}  // namespace furrow::rocprofv3
