#include "collector/devices.h"

#include <fmt/core.h>

#include <algorithm>

#include "collector/function_name.h"

namespace furrow::collector {

const Devices::Sort Devices::kKernelSort = {
    Domain::kKernel, "kernel",
    "c correlation,u thread,u dispatch_id,u kernel_id,u grid.x,u grid.y,u grid.z,u workgroup.x,"
    "u workgroup.y,u workgroup.z,u private_bytes,u group_bytes",
    0};
const Devices::Sort Devices::kCopySort = {
    Domain::kCopy, "copy", "u bytes,c correlation,u thread,s source_device,s destination_device",
    1};
const Devices::Sort Devices::kMemorySort = {Domain::kAlloc, "memory",
                                            "u bytes,c correlation,a address,s device", 1};

namespace {

uint64_t as_word(int32_t number) { return static_cast<uint64_t>(int64_t{number}); }

}  // namespace

const std::shared_ptr<Devices::Label>& Devices::label_for(const Sort& sort, std::string_view text,
                                                          std::string_view annotation) {
  constexpr size_t kMostLabelBytes = 8 << 20;
  annotation = annotation.substr(0, kMaxTagBytes);
  key_.assign(sort.op).append(1, '\0').append(text).append(1, '\0').append(annotation);
  if (const auto found = labels_.find(key_); found != labels_.end()) return found->second;
  if (label_bytes_ > kMostLabelBytes) {
    labels_.clear();
    label_bytes_ = 0;
  }

  std::string label(text);
  const auto add_tag = [&label](std::string_view key, std::string_view value) {
    if (!value.empty()) label.append(1, '\0').append(key).append(1, '\0').append(value);
  };
  if (&sort == &kKernelSort) {
    label = kernel_name(text);
    if (label != text) add_tag(kSymbolTag, text);
  }
  add_tag(kRangeTag, annotation);
  label_bytes_ += key_.size() + label.size() + sizeof(Label);
  return labels_[key_] = std::make_shared<Label>(Label{&sort, std::move(label)});
}

Devices::Args Devices::args_of(const ring::KernelRecord& kernel) {
  const auto& [grid, group] = std::tie(kernel.grid, kernel.workgroup);
  return {0,
          0,
          kernel.dispatch_id,
          kernel.kernel_id,
          grid[0],
          grid[1],
          grid[2],
          group[0],
          group[1],
          group[2],
          kernel.private_bytes,
          kernel.group_bytes};
}

Devices::Args Devices::args_of(const ring::CopyRecord& copy) {
  return {copy.bytes, 0, 0, as_word(copy.source_device), as_word(copy.destination_device)};
}

void Devices::add_launch(const Sort& sort, const ring::LaunchRecord& launch, const Args& args,
                         const Name& name, ThreadRecord& thread, Ticks time) {
  Work& work = open_[launch.ticket];
  work.label = label_for(sort, name.text(), thread.writer().innermost_annotation());
  work.track = {trace::TrackKind::kQueue, launch.device, launch.queue};
  work.launched = time;
  work.args = args;
  work.set_cause(launch.correlation, thread.writer().origin().tid);
  tracks_.note_stream(work.track, launch.stream);
  retire_if_whole(launch.ticket, work);
}

void Devices::launch(const ring::KernelRecord& kernel, const Name& name, ThreadRecord& thread,
                     Ticks time) {
  add_launch(kKernelSort, kernel.launch, args_of(kernel), name, thread, time);
}

void Devices::launch(const ring::CopyRecord& copy, const Name& name, ThreadRecord& thread,
                     Ticks time) {
  add_launch(kCopySort, copy.launch, args_of(copy), name, thread, time);
}

void Devices::complete(const ring::CompletionRecord& completion, Ticks time) {
  Work& work = open_[completion.ticket];
  work.fate = Work::Fate::kCompleted;
  work.end = std::min(destination_.ticks_at(completion.end_ns), time);
  work.start = std::min(destination_.ticks_at(completion.start_ns), work.end);
  retire_if_whole(completion.ticket, work);
}

void Devices::withdraw(uint64_t ticket) {
  Work& work = open_[ticket];
  work.fate = Work::Fate::kWithdrawn;
  retire_if_whole(ticket, work);
}

void Devices::retire_if_whole(uint64_t ticket, Work& work) {
  if (!work.label || work.fate == Work::Fate::kUnknown) return;
  // A device's clock is matched to the host's only so well.
  work.start = std::max(work.start, work.launched);
  work.end = std::max(work.end, work.start);
  if (work.fate == Work::Fate::kCompleted) joined_.push_back(std::move(work));
  open_.erase(ticket);
}

Devices::Name& Devices::name_on(const trace::ThreadWriter& writer, Label& label, Shape shape) {
  const auto [entry, is_new] = label.names.try_emplace({writer.origin().thread, shape});
  if (is_new) {
    const Sort& sort = *label.sort;
    entry->second = {destination_.operations.known(sort.domain, shape, sort.op, sort.args),
                     label.text};
    label_bytes_ += sizeof(Name) + label.text.size();
  }
  return entry->second;
}

void Devices::write(Work& work) {
  // Work that ran back to back can seem to overlap a little, once its times have changed clocks.
  constexpr uint64_t kJitterNs = 1000;
  const trace::ClockPoint& now = destination_.latest_point;
  const Ticks latest_start = work.start + destination_.ticks_at(now.ns + kJitterNs) - now.ticks;
  Tracks::Lane& lane = tracks_.lane_for(work.track, latest_start);
  if (lane.busy_until > latest_start) {
    lane.writer.interval(name_on(lane.writer, *work.label, Shape::kInterval), lane.busy_until,
                         work.start, work.end, work.args.data());
    return;
  }
  Name& name = name_on(lane.writer, *work.label);
  lane.writer.begin(name, std::max(work.start, lane.busy_until), work.args.data());
  lane.busy_until = std::max(work.end, lane.busy_until);
  lane.writer.end(name.stack(), lane.busy_until);
}

const ring::MemoryRecord* Devices::allocation_at(uint64_t address) const {
  constexpr size_t kMostSearched = 4096;
  for (size_t back = 1; back <= std::min(changes_.size(), kMostSearched); ++back) {
    const ring::MemoryRecord& change = changes_[changes_.size() - back].change;
    if (change.address == address && change.is_free == 0) return &change;
  }
  const auto found = allocations_.find(address);
  return found == allocations_.end() ? nullptr : &found->second;
}

void Devices::change_memory(ring::MemoryRecord change, const Name* name, ThreadRecord& thread,
                            Ticks time) {
  if (const auto* allocation = change.is_free != 0 ? allocation_at(change.address) : nullptr) {
    change.bytes = allocation->bytes;
    change.device = allocation->device;
  }
  // An address can be given out again before the call that freed it has returned.
  changes_.push_back({change.is_free != 0 ? std::min(change.began, time) : time, change});
  if (name == nullptr) return;

  Name& full_name = name_on(thread.writer(), *label_for(kMemorySort, name->text(),
                                                        thread.writer().innermost_annotation()));
  const std::array args = {change.bytes, change.correlation, change.address,
                           as_word(change.device)};
  thread.writer().begin(full_name, std::min(change.began, time), args.data());
  thread.writer().end(full_name.stack(), time);
}

void Devices::count_memory(const TimedChange& timed) {
  const auto add = [&](int32_t device, uint64_t bytes) {
    if (device == kHost) return;
    const Name name(operation("memory_in_use"), fmt::format("device {} memory", device));
    auto& [counter, in_use] = bytes_in_use_.try_emplace(device, name, 0).first->second;
    tracks_.lane_for({trace::TrackKind::kMemory, device, 0}, 0)
        .writer.mark(counter, timed.time, &(in_use += bytes));
  };
  if (const auto earlier = allocations_.extract(timed.change.address))
    add(earlier.mapped().device, -earlier.mapped().bytes);
  if (timed.change.is_free != 0) return;
  allocations_.emplace(timed.change.address, timed.change);
  add(timed.change.device, timed.change.bytes);
}

void Devices::settle() {
  settle_reports();
  std::ranges::sort(joined_, {}, [](const Work& work) { return std::pair(work.start, work.end); });
  for (Work& work : joined_) write(work);
  joined_.clear();

  std::ranges::sort(changes_, {}, &TimedChange::time);
  for (const TimedChange& change : changes_) count_memory(change);
  changes_.clear();
}

// The first that a queue never finished is taken to have run since it could, and the rest never to
// have begun.
void Devices::finish(Ticks time) {
  settle();
  finish_reports();
  std::map<uint64_t, Work*> unfinished;
  for (auto& [ticket, work] : open_) {
    if (work.label) unfinished.emplace(ticket, &work);
  }
  std::set<trace::TrackId> stuck;
  for (const auto& [ticket, work] : unfinished) {
    Tracks::Lane& lane = tracks_.lane_for(work->track, time);
    if (stuck.insert(work->track).second) {
      lane.writer.begin(name_on(lane.writer, *work->label), work->launched, work->args.data());
    } else {
      lane.writer.start(name_on(lane.writer, *work->label, Shape::kSpan), time, ticket,
                        work->args.data());
    }
  }
  open_.clear();
}

}  // namespace furrow::collector
