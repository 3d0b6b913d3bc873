#include "inprocess/recorder/yama.h"

#include "common/ring/named_readers.h"
#include "common/support/keep_errno.h"
#include "inprocess/recorder/session.h"

namespace furrow::recorder {
namespace {

// Field 22 of proc_pid_stat(5), which an exec keeps. 0 if it cannot be read.
uint64_t start_ticks() {
  std::array<char, 512> room{};
  const size_t size = BriefFile("/proc/self/stat", O_RDONLY).read(room.data(), room.size());
  const std::string_view line(room.data(), size);
  int field = 2;
  uint64_t ticks = 0;
  for (size_t at = line.rfind(')'); at < size; ++at) {
    if (line[at] == ' ') {
      ++field;
    } else if (field == 22) {
      ticks = 10 * ticks + static_cast<uint64_t>(line[at] - '0');
    }
  }
  return ticks;
}

bool is_new_process() {
  constexpr size_t kBytes = sizeof(ring::NamedReaders);
  const BriefFile file(session::path_of(ring::kNamedReadersFile).c_str(), O_RDWR);
  if (!file.is_open() || syscall(SYS_lseek, file.fd(), 0L, SEEK_END) != kBytes) return true;
  void* memory = file.map(kBytes);
  if (memory == MAP_FAILED) return true;
  const bool is_new = static_cast<ring::NamedReaders*>(memory)->enter(process_id(), start_ticks());
  syscall(SYS_munmap, memory, kBytes);
  return is_new;
}

}  // namespace

void allow_sampler() {
  if (session::settings().reader == 0) return;
  const KeepErrno keep;
  if (is_new_process()) session::settings().allow_reader();
}

}  // namespace furrow::recorder
