#include "rocprofiler/rocprofv3/records.h"

#include <algorithm>

#include "output/whole_events.h"
#include "trace/read/replay.h"
#include "trace/write/kernel_name.h"

namespace furrow::rocprofv3 {
namespace {

template <typename Use>
struct EventVisitor : output::WholeEvents<EventVisitor<Use>> {
  explicit EventVisitor(Use& given) : use(given) {}

  void add(const trace::Thread& thread, const trace::Event& event, trace::Ending ending,
           std::optional<size_t> /*depth*/, uint64_t /*self_ns*/) {
    if (event.label->shape != Shape::kCounter) use(thread, event, ending);
  }

  Use use;
};

template <typename Use>
void for_each_event(trace::Trace& trace, Use use) {
  EventVisitor<Use> visitor(use);
  trace::replay(trace, visitor);
}

void note_load(Image& image, const trace::Event& mark) {
  const trace::Label& label = *mark.label;
  const std::string text(label.subject());
  const auto arg = [&](std::string_view name) { return mark.arg(name); };
  if (label.role() == Role::kCodeLoad) {
    image.code_objects[arg("code_object")] = {text, static_cast<int32_t>(arg("device")),
                                              arg("base"), arg("bytes")};
  } else {
    image.kernels[arg("kernel_id")] = {
        text,         trace::kernel_name(text), arg("code_object"), arg("address"), arg("sgprs"),
        arg("vgprs"), arg("accumulation_vgprs")};
  }
}

void find_agents(Record& record, const trace::Thread& thread, Agents& agents) {
  const auto agent = [&](Arg arg) { return &agents.of_device(static_cast<int32_t>(record[arg])); };
  switch (record.type.table) {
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
    : trace(narrowed(source, pid)), job(wanted), agents(known_agents), classifier(wanted, trace) {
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
  if (is_any_of(label.role(), Role::kCodeLoad, Role::kKernelSymbol)) note_load(image, event);
  if (thread.process == process && label.role() == Role::kVariable) {
    const size_t equals = label.name.find('=');
    variables[label.name.substr(0, equals)] = label.name.substr(equals + 1);
  }
  const RecordType* type = classifier.of(event);
  if (type == nullptr) return;

  ++counts[type->table];
  if (ending.unfinished) ++unfinished;
  image.last_correlation = std::max(image.last_correlation, event.correlation());
  Record record{*type, event, "", 0, 0, 0, 0};
  find_agents(record, thread, agents);  // so that their list is whole before any file has it
  if (type->table != Table::kKernel) return;

  // Its load is not in the trace if recording was paused then.
  if (const auto [entry, is_new] = image.kernels.try_emplace(record[Arg::kKernelId]); is_new) {
    entry->second = {std::string(KernelNames::of(label).symbol), label.name};
  }
  if (const std::string_view name = classifier.new_name_of(*type, thread, event);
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
                   const RecordType* type = classifier.of(event);
                   if (type == nullptr) return;
                   const uint64_t id = event.correlation();
                   if (id == 0) ++spare_id;
                   if (type->table != table) return;

                   const Image::Ids& offset = images[thread.process->index].offset;
                   Record record{*type,
                                 event,
                                 classifier.name_of(*type, thread, event),
                                 event.start_ns,
                                 ending.ns,
                                 thread.is_device() ? type->value(event, Arg::kThread) : thread.tid,
                                 id != 0 ? offset.correlation + id : spare_id,
                                 offset.kernel + type->value(event, Arg::kKernelId),
                                 thread.track.queue};
                   record.is_renamed = !classifier.new_name_of(*type, thread, event).empty();
                   find_agents(record, thread, agents);
                   use(record);
                 });
}

bool Records::is_empty() const { return std::ranges::max(counts) == 0; }

}  // namespace furrow::rocprofv3
