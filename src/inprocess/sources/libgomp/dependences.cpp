// libgomp keeps the graph of tasks to itself, so its edges are worked out again here.
//
// Only siblings depend on each other, and one thread makes them all, since libgomp never moves a
// task. So each thread logs the addresses that its latest tasks read and write. A reader follows
// the last writer of its address. A writer follows the readers since then, or else that writer.
#include "inprocess/sources/libgomp/dependences.h"

#include <algorithm>
#include <array>
#include <utility>

#include "common/support/keep_errno.h"
#include "inprocess/support/hash.h"
#include "inprocess/support/system.h"

namespace furrow::libgomp {

struct DependenceTable {
  static constexpr size_t kAccesses = 1 << 14;
  static constexpr int kBucketBits = 13;

  // Numbered from 1. Those of a bucket are chained, newest first.
  struct Access {
    uint64_t parent;
    const void* address;
    uint64_t serial;
    ompt_data_t task;
    uint64_t older;
  };
  struct Bucket {
    uint64_t last_write;
    uint64_t last_read;
  };

  [[nodiscard]] bool remembers(uint64_t number) const {
    return number != 0 && number + kAccesses > accesses_made;
  }

  uint64_t accesses_made;
  std::array<Bucket, 1 << kBucketBits> buckets;
  std::array<Access, kAccesses> accesses;
};

namespace {

using Access = DependenceTable::Access;

constinit std::atomic<uint64_t> serials{0};
// Each holds a task's serial until it is over, or until a much later task takes the place.
FURROW_SPARSE constinit std::array<std::atomic<uint64_t>, 1 << 14> unfinished{};

std::atomic<uint64_t>& place_of(uint64_t serial) { return unfinished[serial % unfinished.size()]; }

// GCC's list is of addresses, grouped by kind, after their counts. Its later form begins with a 0,
// and ends with the program's omp_depend_t objects, each an address and a kind.
class DependList {
 public:
  explicit DependList(void** words) {
    const auto count = [words](size_t at) { return reinterpret_cast<uintptr_t>(words[at]); };
    const bool is_short = count(0) != 0;
    size_ = count(is_short ? 0 : 1);
    if (size_ == 0) return;
    items_ = words + (is_short ? 2 : 5);
    writes_end_ = count(is_short ? 1 : 2);
    exclusive_end_ = writes_end_ + (is_short ? 0 : count(3));
    reads_end_ = is_short ? size_ : exclusive_end_ + count(4);
  }

  [[nodiscard]] size_t size() const { return size_; }

  ompt_dependence_t operator[](size_t at) const {
    if (at < writes_end_) return {{.ptr = items_[at]}, ompt_dependence_type_inout};
    if (at < exclusive_end_) return {{.ptr = items_[at]}, ompt_dependence_type_mutexinoutset};
    if (at < reads_end_) return {{.ptr = items_[at]}, ompt_dependence_type_in};
    void** object = static_cast<void**>(items_[at]);
    // GCC's numbers are OMPT's, up to these.
    const auto kind = reinterpret_cast<uintptr_t>(object[1]);
    return {{.ptr = object[0]},
            kind <= ompt_dependence_type_mutexinoutset ? static_cast<ompt_dependence_type_t>(kind)
                                                       : ompt_dependence_type_inoutset};
  }

 private:
  void** items_ = nullptr;
  size_t size_ = 0;
  size_t writes_end_ = 0;
  size_t exclusive_end_ = 0;
  size_t reads_end_ = 0;
};

void link(DependenceTable& table, Access access, bool is_write, ompt_data_t& task) {
  const auto entry = [&](uint64_t number) -> Access& {
    return table.accesses[number % DependenceTable::kAccesses];
  };
  const auto matches = [&](const Access& earlier) {
    return earlier.address == access.address && earlier.parent == access.parent;
  };
  const auto follow = [&](Access& earlier) {
    if (earlier.serial != access.serial && place_of(earlier.serial) == earlier.serial)
      tool.task_dependence(&earlier.task, &task);
  };
  const uint64_t hash =
      (reinterpret_cast<uintptr_t>(access.address) + access.parent) * kGoldenRatio;
  DependenceTable::Bucket& bucket = table.buckets[hash >> (64 - DependenceTable::kBucketBits)];

  uint64_t write = bucket.last_write;
  while (table.remembers(write) && !matches(entry(write))) write = entry(write).older;
  bool has_readers = false;
  for (uint64_t read = bucket.last_read; is_write && read > write && table.remembers(read);
       read = entry(read).older) {
    if (!matches(entry(read)) || entry(read).serial == access.serial) continue;
    has_readers = true;
    follow(entry(read));
  }
  if (!has_readers && table.remembers(write)) follow(entry(write));

  const uint64_t number = ++table.accesses_made;
  access.older = std::exchange(is_write ? bucket.last_write : bucket.last_read, number);
  entry(number) = access;
}

}  // namespace

// Apart, so that a recursion of tasks does not keep the batch on the stack at each level.
[[gnu::noinline]] uint64_t tell_of_dependences(Thread& thread, ompt_data_t& task, void** depend) {
  const DependList list(depend);
  std::array<ompt_dependence_t, 64> batch;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (size_t first = 0; first < list.size(); first += batch.size()) {
    const size_t count = std::min(batch.size(), list.size() - first);
    for (size_t at = 0; at < count; ++at) batch[at] = list[first + at];
    tool.dependences(&task, batch.data(), static_cast<int>(count));
  }

  if (!tool.task_dependence) return 0;
  if (thread.dependences == nullptr) {
    const KeepErrno keep;
    thread.dependences = static_cast<DependenceTable*>(map_zeros(sizeof(DependenceTable)));
    if (thread.dependences == nullptr) return 0;
  }
  if (thread.task->serial == 0) thread.task->serial = ++serials;
  const uint64_t serial = ++serials;
  place_of(serial) = serial;
  for (size_t at = 0; at < list.size(); ++at) {
    const ompt_dependence_t item = list[at];
    link(*thread.dependences, {thread.task->serial, item.variable.ptr, serial, task, 0},
         item.dependence_type != ompt_dependence_type_in, task);
  }
  return serial;
}

void note_finished(uint64_t serial) { place_of(serial).compare_exchange_strong(serial, 0); }

void free_table(DependenceTable* table) {
  if (table != nullptr) munmap(table, sizeof *table);
}

}  // namespace furrow::libgomp
