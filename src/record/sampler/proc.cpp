#include "record/sampler/proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdlib>

#include "trace/format/label_text.h"
#include "trace/format/rank_set.h"

namespace furrow::sampler {
namespace {

// The words of a short file, which one read gives whole.
class Words {
 public:
  explicit Words(const File& file) {  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const ssize_t got = pread(file.fd(), room_.data(), room_.size(), 0);
    rest = {room_.data(), static_cast<size_t>(std::max<ssize_t>(got, 0))};
  }

  std::string_view next() {
    const std::string_view word = rest.substr(0, rest.find_first_of(" \n"));
    rest.remove_prefix(std::min(rest.size(), word.size() + 1));
    return word;
  }

  template <typename Number = uint64_t>
  Number number() {
    const std::string_view word = next();
    const bool is_hexadecimal = word.starts_with("0x");
    Number value = 0;
    std::from_chars(word.begin() + (is_hexadecimal ? 2 : 0), word.end(), value,
                    is_hexadecimal ? 16 : 10);
    return value;
  }

  void skip(int words) {
    while (words-- > 0) next();
  }

  std::string_view rest;

 private:
  std::array<char, 1024> room_;
};

std::string text_in(const File& file) {
  std::string text;
  std::array<char, 4096> piece;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (ssize_t got = 0; file && (got = pread(file.fd(), piece.data(), piece.size(),
                                             static_cast<off_t>(text.size()))) > 0;)
    text.append(piece.data(), static_cast<size_t>(got));
  return text;
}

}  // namespace

std::vector<std::string> command_of(pid_t pid) {
  constexpr size_t kMostBytes = 2048;  // as for a process that records
  const File file = File::open(fmt::format("/proc/{}/cmdline", pid), O_RDONLY);
  return trace::parts_of(text_in(file).substr(0, kMostBytes));
}

std::string cpus_of(pid_t tid) {
  cpu_set_t allowed;
  if (sched_getaffinity(tid, sizeof allowed, &allowed) != 0) return "";
  trace::RankSet cpus;
  for (uint32_t cpu = 0, left = static_cast<uint32_t>(CPU_COUNT(&allowed)); left != 0; ++cpu) {
    if (!CPU_ISSET(cpu, &allowed)) continue;
    cpus.add(cpu);
    --left;
  }
  return cpus.text();
}

ThreadList::ThreadList(pid_t pid)
    : folder_(File::open(fmt::format("/proc/{}/task", pid), O_RDONLY | O_DIRECTORY)) {}

std::vector<pid_t> ThreadList::read() const {
  std::vector<pid_t> tids;
  alignas(dirent64) std::array<char, 8192> room;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  lseek(folder_.fd(), 2, SEEK_SET);               // past . and ..
  for (ssize_t got = 0; (got = getdents64(folder_.fd(), room.data(), room.size())) > 0;) {
    for (const char* at = room.data(); at < room.data() + got;) {
      const auto* entry = reinterpret_cast<const dirent64*>(at);
      if (const pid_t tid = std::atoi(entry->d_name); tid != 0) tids.push_back(tid);
      at += entry->d_reclen;
    }
  }
  return tids;
}

Births::Births() : file_(File::open("/proc/loadavg", O_RDONLY)) {}

bool Births::has_new() {
  Words words(file_);
  words.skip(4);
  const std::string_view latest_id = words.next();
  return std::exchange(last_, latest_id) != latest_id;
}

ThreadFiles::ThreadFiles(pid_t pid, pid_t tid)
    : pid_(pid),
      tid_(tid),
      folder_(fmt::format("/proc/{}/task/{}/", pid, tid)),
      counts_(File::open(folder_ + "schedstat", O_RDONLY)) {}

std::optional<SchedulerCounts> ThreadFiles::counts() const {
  Words words(counts_);
  if (words.rest.empty()) return {};
  return SchedulerCounts{words.number(), words.number(), words.number()};
}

void ThreadFiles::add_children_to(std::vector<pid_t>& pids) {
  if (!children_) children_ = File::open(folder_ + "children", O_RDONLY);
  const std::string text = text_in(children_);
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at < end;)
    at = std::from_chars(at, end, pids.emplace_back()).ptr + 1;
}

ThreadFiles::Sight ThreadFiles::look(BlockedAt& where) {
  if (!call_) call_ = File::open(folder_ + "syscall", O_RDONLY);
  if (!call_) return errno == EACCES || errno == EPERM ? Sight::kForbidden : Sight::kGone;
  Words words(call_);
  if (words.rest.empty()) return errno == ESRCH ? Sight::kGone : Sight::kForbidden;
  if (words.rest.starts_with("running")) return Sight::kRunning;
  where = {{words.number<long>()}};
  if (where.call.number >= 0) {
    for (uint64_t& arg : where.call.args) arg = words.number();
  }
  where.sp = words.number();
  where.pc = words.number();
  return where.sp == 0 && !status().is_alive() ? Sight::kGone : Sight::kBlocked;
}

}  // namespace furrow::sampler
