#include <sched.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/statfs.h>

#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <span>

#include "common/text/secret_finder.h"
#include "inprocess/recorder/session.h"
#include "inprocess/support/hash.h"

namespace furrow::recorder::session {
namespace {

// The size that a ring may grow to. Zero if there can be none.
uint64_t choose_bytes(uint32_t rings_so_far) {
  uint64_t bytes = settings().ring_bytes;

  // Threads well beyond the number of CPUs cannot all be busy.
  constexpr uint32_t kSpareRings = 16;
  constexpr uint64_t kCrowdRingBytes = 128 << 10;
  cpu_set_t cpus;
  if (rings_so_far > kSpareRings && sched_getaffinity(0, sizeof cpus, &cpus) == 0 &&
      rings_so_far >= static_cast<uint32_t>(CPU_COUNT(&cpus)) + kSpareRings) {
    bytes = std::min(bytes, kCrowdRingBytes);
  }
  bytes = std::max(bytes, ring::kSmallestRingBytes);

  // Going over this limit would raise SIGXFSZ.
  if (rlimit limit{}; syscall(SYS_prlimit64, 0, RLIMIT_FSIZE, nullptr, &limit) == 0) {
    if (limit.rlim_cur < ring::kHeaderBytes + ring::kSmallestRingBytes) return 0;
    bytes = std::min(bytes, limit.rlim_cur - ring::kHeaderBytes);
  }
  return std::bit_floor(bytes);
}

// Memory is reserved before it is used, because a write to a hole in a full /dev/shm ends in
// SIGBUS.
bool reserve_start(const BriefFile& file) {
  constexpr uint64_t kBytes = ring::kHeaderBytes + ring::kSmallestRingBytes;
  while (syscall(SYS_fallocate, file.fd(), 0, uint64_t{0}, kBytes) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

// By address, since the program may by now be unable to open the file. Where the kernel does the
// writing, a full file system is an error and no signal.
bool reserve_half(std::span<ring::Word> half) {
  const KeepErrno keep;
  // Rings stay smaller as shared memory fills, to leave room for later threads and for the program.
  constexpr uint64_t kShareOfFree = 64;
  if (struct statfs space{};
      syscall(SYS_statfs, path_of("").c_str(), &space) == 0 && space.f_blocks != 0 &&
      2 * half.size_bytes() >
          space.f_bavail * static_cast<uint64_t>(space.f_bsize) / kShareOfFree) {
    return false;
  }
  constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, from Linux 5.14 on
  if (syscall(SYS_madvise, half.data(), half.size_bytes(), kPopulateWrite) == 0) return true;
  const auto touch = [](ring::Word* words) {
    return syscall(SYS_clock_gettime, CLOCK_MONOTONIC, words) == 0;
  };
  for (size_t at = 0; at < half.size(); at += ring::words_for(ring::kSmallestPage)) {
    if (!touch(&half[at])) return false;
  }
  return touch(half.last(ring::words_for(sizeof(timespec))).data());  // pages may be larger
}

// The memory that /proc/self/cmdline shows. Opening that file is a tenth of the cost of a fork.
constinit std::string_view arguments;

[[gnu::constructor]] void find_arguments(int count, char** words) {
  if (count < 1 || words[0] == nullptr) return;
  const char* end = words[0];
  for (const char* word : std::span(words, static_cast<size_t>(count))) {
    if (word != end) return;  // the program has rearranged them
    end += std::strlen(word) + 1;
  }
  arguments = {words[0], end};
}

size_t read_command(std::span<char> buffer) {
  // A program that gives itself a longer title writes over the last terminator.
  if (!arguments.ends_with('\0'))
    return BriefFile("/proc/self/cmdline", O_RDONLY).read(buffer.data(), buffer.size());
  const size_t bytes = std::min(arguments.size(), buffer.size());
  std::memcpy(buffer.data(), arguments.data(), bytes);
  return bytes;
}

// Looking for a launcher's variables is slow, and most children of a fork change none.
Rank current_rank() {
  static constinit std::atomic<uint64_t> known_for{0};
  static constinit std::atomic<Rank> known{};
  uint64_t entries = 1;  // a hash of their addresses, which setenv changes
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry)
    entries = mix(entries, reinterpret_cast<uintptr_t>(*entry));
  if (entries != known_for) {
    known = rank_in_environment();
    known_for = entries;
  }
  return known;
}

void describe_owner(ring::Owner& owner, uint32_t process) {
  owner.process = process;
  owner.pid = process_id();
  owner.seal = owner.own_seal();
  owner.rank = current_rank();
  owner.since = process_start();
  decltype(owner.command) text;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  owner.command_bytes = static_cast<uint32_t>(read_command(text));
  SecretFinder finder({text.data(), owner.command_bytes});
  for (auto secret = finder.next(); !secret.empty(); secret = finder.next())
    std::fill_n(text.begin() + (secret.data() - text.data()), secret.size(), '*');
  std::copy_n(text.begin(), owner.command_bytes, owner.command.begin());
}

// The counter may have been overwritten, and a ring must not take another's place.
bool publish(const Path& unready, uint32_t number) {
  for (;; number = control().rings_named++) {
    Path ready = path_of(ring::kRingPrefix);
    ready << number;
    if (syscall(SYS_renameat2, AT_FDCWD, unready.c_str(), AT_FDCWD, ready.c_str(),
                RENAME_NOREPLACE) == 0)
      return true;
    // Not every file system has that flag.
    if (errno != EEXIST && syscall(SYS_faccessat, AT_FDCWD, ready.c_str(), F_OK) != 0)
      return std::rename(unready.c_str(), ready.c_str()) == 0;
  }
}

}  // namespace

ring::Producer create_ring(uint32_t process, uint32_t rings_so_far, bool keep_from_children) {
  if (!collector_lives()) return {};
  ring::Control& control = session::control();
  const uint32_t number = control.rings_named++;
  Path unready = path_of(ring::kUnreadyPrefix);
  unready << number;

  uint64_t ring_bytes = 0;
  void* memory = MAP_FAILED;
  // The collector may have left an emptied file of an ended process there.
  if (const BriefFile file(unready.c_str(), O_RDWR | O_CREAT); file.is_open()) {
    ring_bytes = choose_bytes(rings_so_far);
    // The mapping keeps the lock after the descriptor is closed.
    if (ring_bytes != 0 && syscall(SYS_fchmod, file.fd(), 0600) == 0 &&
        syscall(SYS_flock, file.fd(), LOCK_EX | LOCK_NB) == 0 && reserve_start(file) &&
        syscall(SYS_ftruncate, file.fd(), ring::kHeaderBytes + ring_bytes) == 0) {
      memory = file.map(ring::kHeaderBytes + ring_bytes);
    }
  }
  if (memory != MAP_FAILED) {
    const uint64_t mapped_bytes = ring::kHeaderBytes + ring_bytes;
    if (keep_from_children) syscall(SYS_madvise, memory, mapped_bytes, MADV_DONTFORK);
    auto& header = *static_cast<ring::Header*>(memory);
    describe_owner(header.owner, process);
    if (publish(unready, number)) {
      ++control.rings_ready;
      return {header, ring_bytes / sizeof(ring::Word), control.collector_bell, reserve_half};
    }
    munmap(memory, mapped_bytes);
  }
  unlink(unready.c_str());
  return {};
}

}  // namespace furrow::recorder::session
