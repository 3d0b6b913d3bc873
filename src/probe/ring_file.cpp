#include "probe/ring_file.h"

#include <sched.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/statfs.h>

#include <bit>
#include <cerrno>
#include <cstdio>

#include "base/secret_finder.h"
#include "probe/session.h"

namespace furrow::probe {
namespace {

// Zero if there is no room for a ring.
uint64_t choose_bytes(const BriefFile& file, uint32_t rings_so_far) {
  uint64_t bytes = session::settings().ring_bytes;

  // Threads well beyond the number of CPUs cannot all be busy.
  constexpr uint64_t kCrowdRingBytes = 128 << 10;
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) == 0 &&
      rings_so_far >= static_cast<uint32_t>(CPU_COUNT(&cpus)) + 16) {
    bytes = std::min(bytes, kCrowdRingBytes);
  }

  // Rings shrink as shared memory fills, to leave room for later threads and for the program.
  constexpr uint64_t kShareOfFree = 64;
  if (struct statfs space{}; syscall(SYS_fstatfs, file.fd(), &space) == 0 && space.f_blocks != 0) {
    bytes = std::min(bytes, space.f_bavail * static_cast<uint64_t>(space.f_bsize) / kShareOfFree);
  }
  bytes = std::max(bytes, ring::kSmallestRingBytes);

  // Going over this limit would raise SIGXFSZ.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0) {
    if (limit.rlim_cur < ring::kHeaderBytes + ring::kSmallestRingBytes) return 0;
    bytes = std::min(bytes, limit.rlim_cur - ring::kHeaderBytes);
  }
  return std::bit_floor(bytes);
}

// Memory is reserved here, because a write to a hole in a full /dev/shm ends in SIGBUS.
bool reserve(const BriefFile& file, uint64_t bytes) {
  constexpr uint64_t kStep = 64 << 10;  // small, since a signal undoes the call that it interrupts
  for (uint64_t done = 0; done < bytes;) {
    const uint64_t step = std::min(kStep, bytes - done);
    if (syscall(SYS_fallocate, file.fd(), 0, done, step) == 0) {
      done += step;
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

void describe_owner(ring::Owner& owner, uint32_t process) {
  owner.process = process;
  owner.pid = process_id();
  owner.seal = owner.own_seal();
  owner.rank = rank_in_environment();
  owner.since = session::process_start();
  const BriefFile command("/proc/self/cmdline", O_RDONLY);
  decltype(owner.command) text{};
  owner.command_bytes = static_cast<uint32_t>(command.read(text.data(), text.size()));
  SecretFinder finder({text.data(), owner.command_bytes});
  for (auto secret = finder.next(); !secret.empty(); secret = finder.next())
    std::fill_n(text.begin() + (secret.data() - text.data()), secret.size(), '*');
  owner.command = text;
}

// The counter may have been overwritten, and a ring must not take another's place.
uint32_t unused_number() {
  while (true) {
    const uint32_t number = session::control().rings_named++;
    session::Path path = session::path_of(ring::kRingPrefix);
    if (syscall(SYS_faccessat, AT_FDCWD, (path << number).c_str(), F_OK) != 0) return number;
  }
}

}  // namespace

ring::Producer create_ring(uint32_t process, uint32_t rings_so_far, bool keep_from_children) {
  if (!session::collector_lives()) return {};
  ring::Control& control = session::control();
  const uint32_t number = unused_number();
  session::Path unready = session::path_of(ring::kUnreadyPrefix);
  session::Path ready = session::path_of(ring::kRingPrefix);
  unready << number;
  ready << number;

  uint64_t ring_bytes = 0;
  void* memory = MAP_FAILED;
  if (const BriefFile file(unready.c_str(), O_RDWR | O_CREAT | O_EXCL); file.is_open()) {
    ring_bytes = choose_bytes(file, rings_so_far);
    // The mapping keeps the lock after the descriptor is closed.
    if (ring_bytes != 0 && syscall(SYS_fchmod, file.fd(), 0600) == 0 &&
        flock(file.fd(), LOCK_EX | LOCK_NB) == 0 &&
        reserve(file, ring::kHeaderBytes + ring_bytes)) {
      memory = file.map(ring::kHeaderBytes + ring_bytes, MAP_POPULATE);
    }
  }
  if (memory != MAP_FAILED) {
    const uint64_t mapped_bytes = ring::kHeaderBytes + ring_bytes;
    if (keep_from_children) madvise(memory, mapped_bytes, MADV_DONTFORK);
    auto& header = *static_cast<ring::Header*>(memory);
    describe_owner(header.owner, process);
    if (std::rename(unready.c_str(), ready.c_str()) == 0) {
      ++control.rings_ready;
      return {header, ring_bytes / sizeof(ring::Word), control.collector_bell};
    }
    munmap(memory, mapped_bytes);
  }
  unlink(unready.c_str());
  return {};
}

}  // namespace furrow::probe
