#include "analysis/diagnose/account/device_account.h"

namespace furrow::analysis {

void Synchronization::merge(const Synchronization& other) {
  idle.merge(other.idle);
  count += other.count;
  blocked_ns += other.blocked_ns;
  in_waits.merge(other.in_waits);
}

void Gaps::merge(const Gaps& other) {
  loss.merge(other.loss);
  unknown_ns += other.unknown_ns;
  late_ns += other.late_ns;
  add_each(after_waits, other.after_waits);
  host.merge(other.host);
}

void WorkAccount::merge(const WorkAccount& other) {
  count += other.count;
  total_ns += other.total_ns;
  bytes += other.bytes;
  lacks_launches |= other.lacks_launches;
  stays_on_device |= other.stays_on_device;
  if (other.long_gaps.loss.worst_ns > long_gaps.loss.worst_ns) {
    launcher = other.launcher;
    launched_by = other.launched_by;
    host_in = other.host_in;
    host_function = other.host_function;
  }
  alone.merge(other.alone);
  exposed.merge(other.exposed);
  short_gaps.merge(other.short_gaps);
  long_gaps.merge(other.long_gaps);
}

void DeviceAccount::merge(DeviceAccount& later) {
  track = later.track;
  if (later.life.length() != 0)
    life = {std::min(life.from_ns, later.life.from_ns), later.life.to_ns};
  computing_ns += later.computing_ns;
  exposed_ns += later.exposed_ns;
  copy_ns += later.copy_ns;
  idle.host_late_ns += later.idle.host_late_ns;
  idle.synchronizing_ns += later.idle.synchronizing_ns;
  idle.other_stream_ns += later.idle.other_stream_ns;
  idle.rest_ns += later.idle.rest_ns;
  has_calls |= later.has_calls;
  merge_each(work, later.work);
  merge_each(synchronizations, later.synchronizations);
  merge_each(by_kind, later.by_kind);
  merge_each(by_operator, later.by_operator);
  add_each(short_gaps_before, later.short_gaps_before);
}

}  // namespace furrow::analysis
