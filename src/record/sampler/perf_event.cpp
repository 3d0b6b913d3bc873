#include "record/sampler/perf_event.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <cstring>

#include "base/error.h"
#include "common/discovery/system_files.h"

namespace furrow::sampler {
namespace {

constexpr size_t kUsualRingBytes = 256 << 10;
constexpr size_t kSmallestRingBytes = 32 << 10;
constexpr uint32_t kUsualCopyBytes = 16 << 10;
constexpr uint32_t kLargestCopyBytes = 65'000;  // a record's size has 16 bits

size_t page_bytes() { return static_cast<size_t>(getpagesize()); }

// A user may lock 516 KiB of rings for each CPU, so two of the usual size fit on each. But io_uring
// counts them against the program's own limit, so one on each CPU leaves it half of that.
size_t usual_ring_bytes() {
  static const size_t kBytes = [] {
    rlimit locked{};
    getrlimit(RLIMIT_MEMLOCK, &locked);
    const size_t share = locked.rlim_cur / 2 / static_cast<size_t>(get_nprocs());
    return std::max(std::bit_floor(std::clamp(share, kSmallestRingBytes, kUsualRingBytes)),
                    page_bytes());
  }();
  return kBytes;
}

perf_event_attr timer_of(uint64_t period_ns) {
  perf_event_attr wanted{};
  wanted.size = sizeof wanted;
  wanted.type = PERF_TYPE_SOFTWARE;
  wanted.config = PERF_COUNT_SW_TASK_CLOCK;
  wanted.sample_period = period_ns;
  wanted.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  wanted.sample_regs_user = unwind::Registers::perf_mask();
  wanted.sample_stack_user = kUsualCopyBytes;
  wanted.use_clockid = 1;
  wanted.clockid = CLOCK_MONOTONIC;
  wanted.exclude_hv = 1;
  return wanted;
}

File open_exactly(perf_event_attr wanted, pid_t tid) {
  return File(
      static_cast<int>(syscall(SYS_perf_event_open, &wanted, tid, -1, -1, PERF_FLAG_FD_CLOEXEC)));
}

File open_event(perf_event_attr wanted, pid_t tid) {
  wanted.exclude_kernel = PerfEvent::sees_kernel() ? 0 : 1;
  return open_exactly(wanted, tid);
}

// The kernel wrote the record, so its fields are there.
template <typename Value = uint64_t>
Value take(std::string_view& record) {
  Value value;
  std::memcpy(&value, record.data(), sizeof value);
  record.remove_prefix(sizeof value);
  return value;
}

void read_sample(std::string_view record, bool is_in_kernel, PerfEvent::Reader& reader) {
  const uint64_t time_ns = take(record);
  if (take(record) != PERF_SAMPLE_REGS_ABI_64) return reader.sample(time_ns, nullptr, is_in_kernel);
  const std::span values(reinterpret_cast<const uint64_t*>(record.data()),
                         static_cast<size_t>(std::popcount(unwind::Registers::perf_mask())));
  record.remove_prefix(values.size_bytes());
  unwind::Snapshot snapshot{unwind::Registers::of_perf(values)};
  if (const uint64_t room = take(record); room != 0) {
    std::string_view after = record.substr(room);
    snapshot.copy = record.substr(0, take(after));
  }
  reader.sample(time_ns, &snapshot, is_in_kernel);
}

unwind::Region read_mapping(std::string_view record) {
  take(record);  // the process and thread
  unwind::Region region{.start = take(record)};
  region.end = region.start + take(record);
  region.file_offset = take(record);
  const auto major = take<uint32_t>(record);
  region.device = makedev(major, take<uint32_t>(record));
  region.inode = take(record);
  record.remove_prefix(2 * sizeof(uint64_t));  // the inode's generation, the protection and flags
  region.path = record.substr(0, record.find('\0'));
  return region;
}

}  // namespace

bool PerfEvent::sees_kernel() {
  static const bool kIsAllowed = static_cast<bool>(open_exactly(timer_of(0), 0));
  return kIsAllowed;
}

std::optional<std::string> PerfEvent::obstacle() {
  if (sees_kernel() || open_event(timer_of(0), 0)) return {};
  const std::string cause = reason();
  const int level =
      std::atoi(system_files::text_of("/proc/sys/kernel/perf_event_paranoid").c_str());
  if (level > 2) return fmt::format("kernel.perf_event_paranoid is {}, and they need 2", level);
  return fmt::format("perf_event_open gave \"{}\", as it does in many containers", cause);
}

std::unique_ptr<PerfEvent> PerfEvent::open(pid_t tid, const Wish& wish, bool starts_at_once) {
  auto event = std::make_unique<PerfEvent>();
  event->wish_ = wish;
  perf_event_attr timer = timer_of(wish.period_ns);
  timer.wakeup_events = wish.wakes_at_each ? 1 : 0;
  for (size_t bytes = usual_ring_bytes() * (wish.copies_much ? 2 : 1); !event->ring_; bytes /= 2) {
    if (bytes < std::max(kSmallestRingBytes, page_bytes())) return nullptr;
    timer.sample_stack_user = std::min(wish.copies_much ? kLargestCopyBytes : kUsualCopyBytes,
                                       static_cast<uint32_t>(bytes / 8));
    perf_event_attr wanted = timer;
    wanted.mmap = wanted.mmap2 = wanted.comm = wanted.comm_exec = wanted.sample_id_all = 1;
    event->file_ = open_event(wanted, tid);
    if (!event->file_) return nullptr;
    try {
      event->ring_ = std::make_unique<Mapping>(event->file_, page_bytes() + bytes);
    } catch (const Error&) {
      errno = ENOMEM;
    }
  }

  if (starts_at_once) {
    constexpr uint64_t kAtOnceNs = 50'000;
    timer.sample_period = kAtOnceNs;
    timer.disabled = 1;
    event->opener_ = open_event(timer, tid);
    ioctl(event->opener_.fd(), PERF_EVENT_IOC_SET_OUTPUT, event->fd());
    ioctl(event->opener_.fd(), PERF_EVENT_IOC_REFRESH, 1);  // for one sample
  }
  return event;
}

void PerfEvent::drain(Reader& reader) {
  opener_ = File();
  auto& control = *static_cast<perf_event_mmap_page*>(ring_->data());
  const std::string_view data(static_cast<const char*>(ring_->data()) + page_bytes(),
                              ring_->size() - page_bytes());
  const uint64_t head = std::atomic_ref(control.data_head).load(std::memory_order_acquire);
  std::string joined;
  for (uint64_t tail = control.data_tail; tail < head;) {
    std::string_view record = data.substr(tail % data.size());
    const size_t bytes = reinterpret_cast<const perf_event_header*>(record.data())->size;
    if (record.size() < bytes)
      record = joined.assign(record).append(data, 0, bytes - record.size());
    read_record(record.substr(0, bytes), reader);
    tail += bytes;
    std::atomic_ref(control.data_tail).store(tail, std::memory_order_release);
  }
}

// See perf_event_open(2). All but a sample end with their time.
void PerfEvent::read_record(std::string_view record, Reader& reader) {
  const auto header = take<perf_event_header>(record);
  switch (header.type) {
    case PERF_RECORD_SAMPLE:
      return read_sample(
          record, (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER, reader);
    case PERF_RECORD_MMAP2: return reader.mapped(read_mapping(record));
    case PERF_RECORD_COMM: {
      if ((header.misc & PERF_RECORD_MISC_COMM_EXEC) == 0) return;
      take(record);  // the process and thread
      std::string_view end = record.substr(record.size() - sizeof(uint64_t));
      return reader.executed(take(end), record.substr(0, record.find('\0')));
    }
    case PERF_RECORD_LOST: take(record); return reader.lost(take(record));
    default: return;
  }
}

}  // namespace furrow::sampler
