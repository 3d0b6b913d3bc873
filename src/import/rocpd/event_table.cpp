#include "import/rocpd/event_table.h"

namespace furrow::import::rocpd {

EventTable::EventTable(Catalog& catalog, std::string_view name)
    : Table(catalog.database, catalog.table(name)),
      catalog_(catalog),
      is_of_samples_(name == "sample") {}

bool EventTable::next_event() {
  has_event_.reset();
  while (next()) {
    const std::optional<Time> time = start_in(start_, catalog_.recording);
    if (!time) continue;
    if (is_of_samples_ && !tracks_.find(track_.integer())) {
      catalog_.recording.unreadable("their track is not in the file");
      continue;
    }
    start = *time;
    end = is_of_samples_ ? start : end_.time().value_or(kNoEnd);
    process = &catalog_.process(is_of_samples_ ? track_pid_ : pid_, start);
    return true;
  }
  return false;
}

bool EventTable::has_event() {
  if (!has_event_) has_event_ = event_id && events_.find(event_id.integer());
  return *has_event_;
}

KernelLaunch KernelTable::launch() {
  const auto& [agent, queue, dispatch, x, y, z, group_x, group_y, group_z, private_bytes,
               group_bytes] = own_;
  const int32_t device = std::max(owner_.device(*process, agent), 0);
  return {{correlation(), device, owner_.queue(*process, device, queue), 0},
          "",
          dispatch.word(),
          kernel_id.word(),
          {x.small(), y.small(), z.small()},
          {group_x.small(), group_y.small(), group_z.small()},
          private_bytes.small(),
          group_bytes.small()};
}

CopyLaunch CopyTable::launch() {
  const auto& [source, destination, bytes] = own_;
  return {{correlation(), 0, 0, 0},
          Transfer::kCopy,
          owner_.device(*process, source),
          owner_.device(*process, destination),
          bytes.word()};
}

}  // namespace furrow::import::rocpd
