#include "import/otf2/device_work.h"

#include "import/limits.h"

namespace furrow::import::otf2 {

bool DeviceWork::take(const Record& event) {
  if (event.kind == Kind::kParameterUnsignedInt) {
    const uint64_t* name = at_.definitions.parameters.get(event[0]);
    if (name == nullptr || at_.open.empty() || at_.definitions.text(*name) != "callsite id")
      return false;
    if (at_.track.queue || is_api_call(at_.open.back().role)) at_.open.back().call_site = event[1];
    return true;
  }
  if (!at_.track.queue) return false;
  if (event.kind == Kind::kRmaPut || event.kind == Kind::kRmaGet) {
    if (copies_.size() == kMostOpenPairs) return false;
    begin_copy(event);
    return true;
  }
  if (event.kind != Kind::kRmaOpCompleteBlocking && event.kind != Kind::kRmaOpCompleteNonBlocking)
    return false;
  if (const auto found = copies_.lower_bound(event[1]);
      found != copies_.end() && found->first == event[1]) {
    const Copy copy = copies_.extract(found).mapped();
    at_.recording.copy(*at_.track.process, copy.launch, copy.start, at_.time);
  }
  return true;
}

void DeviceWork::begin_copy(const Record& event) {
  const Definitions& definitions = at_.definitions;
  const uint64_t* comm = definitions.windows.get(event[0]);
  const Group* group = comm == nullptr ? nullptr : definitions.group_of(*comm);
  const auto index = group == nullptr ? std::nullopt : definitions.participant(*group, event[1]);
  const Track* other =
      index ? tracks_.of(definitions.participants(group->paradigm)[*index]) : nullptr;
  if (other == nullptr) return at_.count_undefined();
  CopyLaunch launch{*at_.track.queue, Transfer::kCopy, at_.track.queue->device,
                    other->queue ? other->queue->device : kHost, event[2]};
  if (event.kind == Kind::kRmaGet) std::swap(launch.source_device, launch.destination_device);
  copies_.emplace(event[3], Copy{launch, at_.time});
}

void DeviceWork::leave(const Visit& visit, Time end) {
  const bool is_kernel = at_.track.queue.has_value();
  const uint64_t role = visit.region->role;
  if (is_kernel && (role == OTF2_REGION_ROLE_ARTIFICIAL || role == OTF2_REGION_ROLE_DATA_TRANSFER))
    return at_.recording.left_out(
        "regions of devices that are no kernels, such as their idle time");
  const Waiting waiting{tracks_.of(at_.location), visit.region, visit.label, visit.start, end,
                        at_.nesting().depth};
  if (!visit.call_site) return tell(waiting, 0);
  launches_.add({Pairing::channel_of({at_.track.process->number, *visit.call_site}), 2,
                 is_kernel ? 1U : 0U, 0, visit.start, 0, false},
                waiting);
}

void DeviceWork::tell(const Waiting& waiting, uint64_t correlation) {
  const Track& track = *waiting.track;
  if (!track.queue) {
    return at_.recording.range(*track.thread, waiting.label, waiting.start, waiting.end,
                               {&correlation, 1}, {static_cast<uint32_t>(waiting.depth)});
  }
  const std::string_view name = at_.definitions.text(waiting.region->name);
  KernelLaunch launch{*track.queue, name.empty() ? "(unnamed)" : name, 0, 0, {}, {}, 0, 0};
  launch.correlation = correlation;
  at_.recording.kernel(*track.process, launch, waiting.start, waiting.end);
}

void DeviceWork::end_location() {
  for (const auto& [id, copy] : std::exchange(copies_, {}))
    at_.recording.copy(*at_.track.process, copy.launch, copy.start, kNoEnd);
}

void DeviceWork::finish() {
  launches_.drain<Waiting>(
      [this](const Waiting& each, Pairing::Match match) { tell(each, match.id); });
}

}  // namespace furrow::import::otf2
