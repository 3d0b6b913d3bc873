// The part of DeviceTracks for kernels, copies and memory.
#include <fmt/core.h>

#include "trace/format/kernel_kind.h"
#include "trace/write/builder.h"
#include "trace/write/device_operation.h"
#include "trace/write/kernel_name.h"

namespace furrow::trace {

StoredOperation device_operation(Domain domain, std::string_view name) {
  static const StoredOperation kKernel(
      Domain::kKernel, Shape::kRange, "kernel",
      "c correlation,u thread,u dispatch_id,u kernel_id,u grid.x,u grid.y,u grid.z,u workgroup.x,"
      "u workgroup.y,u workgroup.z,u private_bytes,u group_bytes",
      Role::kKernel);
  static const StoredOperation kCopy(
      Domain::kCopy, Shape::kRange, "copy",
      "u bytes,c correlation,u thread,s source_device,s destination_device", Role::kCopy);
  static const StoredOperation kMemory(Domain::kAlloc, Shape::kRange, "memory",
                                       "u bytes,c correlation,a address,s device", Role::kAllocate);
  if (domain == Domain::kKernel) {
    StoredOperation kernel = kKernel;
    kernel.detail = kind_of_kernel(name);
    return kernel;
  }
  StoredOperation operation = domain == Domain::kCopy ? kCopy : kMemory;
  const auto* known = std::ranges::find(kMemoryOperations, name, &MemoryOperation::name);
  if (known != kMemoryOperations.end()) {
    operation.role = known->role;
    operation.detail = known->detail;
  }
  return operation;
}

const std::shared_ptr<DeviceTracks::Label>& DeviceTracks::label_for(Domain domain,
                                                                    std::string_view name,
                                                                    std::string_view context) {
  constexpr size_t kMostLabelBytes = 8 << 20;
  key_.assign(1, static_cast<char>(domain)).append(name).append(context);
  if (const auto found = labels_.find(key_); found != labels_.end()) return found->second;
  if (label_bytes_ > kMostLabelBytes) {
    labels_.clear();
    label_bytes_ = 0;
  }

  const std::string_view tags = name.substr(std::min(name.find('\0'), name.size()));
  name.remove_suffix(tags.size());
  std::string text = domain == Domain::kKernel ? kernel_name(name) : std::string(name);
  const StoredOperation& operation = builder_.operation(device_operation(domain, text));
  if (text != name) add_tag(text, kSymbolTag, name);
  text.append(context).append(tags);
  label_bytes_ += key_.size() + text.size() + sizeof(Label);
  return labels_[key_] = std::make_shared<Label>(Label{{&operation, std::move(text)}});
}

void DeviceTracks::set_label(Work& work, std::string_view name, std::string_view context) {
  work.label = label_for(work.is_copy ? Domain::kCopy : Domain::kKernel, name, context);
}

Track::Name& DeviceTracks::name_on(const Track& track, Label& label, Shape shape) {
  const auto [entry, is_new] = label.names.try_emplace({track.origin().thread, shape});
  if (is_new) {
    entry->second = {
        shape == Shape::kRange ? *label.operation : builder_.operation(*label.operation, shape),
        label.text};
    label_bytes_ += sizeof(Track::Name) + label.text.size();
  }
  return entry->second;
}

void DeviceTracks::add(Work work, const Launch& launch, std::string_view name, Ticks start,
                       Ticks end, uint32_t tid, std::string_view annotation) {
  std::string context;
  add_tag(context, kRangeTag, annotation.substr(0, kMaxTagBytes));
  set_label(work, name, context);
  work.set_cause(launch.correlation, tid);
  work.start = start;
  work.end = std::max(start, end);
  note_stream(work.queue, launch.stream);
  write(work);
}

void DeviceTracks::write(const Work& work, Ticks slack) {
  Track& lane = lane_for(work.queue, work.start + slack);
  if (lane.last() > work.start + slack) {
    lane.interval(name_on(lane, *work.label, Shape::kInterval), lane.last(), work.start, work.end,
                  work.args.data());
    return;
  }
  Track::Name& name = name_on(lane, *work.label);
  lane.begin(name, work.start, work.args.data());
  lane.end(name.stack(), work.end);
}

void DeviceTracks::write_unfinished(const Work& work, Ticks time, uint64_t id) {
  Track& lane = lane_for(work.queue, time);
  if (id == 0) return lane.begin(name_on(lane, *work.label), work.start, work.args.data());
  lane.start(name_on(lane, *work.label, Shape::kSpan), time, id, work.args.data());
}

void DeviceTracks::change_memory(Track& thread, std::string_view name, const MemoryChange& change,
                                 Ticks start, Ticks end) {
  Label& label = *label_for(Domain::kAlloc, name, thread.launch_tags());
  const std::array args = {change.bytes, change.correlation, change.address,
                           as_word(change.device)};
  thread.begin(name_on(thread, label), start, args.data());
  thread.end(Domain::kAlloc, end);
}

void DeviceTracks::count_memory(int32_t device, uint64_t more_bytes, Ticks time) {
  if (device == kHost) return;
  lane_for({TrackKind::kMemory, device, 0}, ~Ticks{0})
      .mark(operation("memory_in_use"), fmt::format("device {} memory", device), time,
            {bytes_in_use_[device] += more_bytes});
}

}  // namespace furrow::trace
