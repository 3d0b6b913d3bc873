#include "base/process_status.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <string>

#include "base/file.h"
#include "common/discovery/system_files.h"
#include "common/ring/clock.h"

namespace furrow {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

uint64_t cpu_time_ns(clockid_t clock) {
  timespec used{};
  clock_gettime(clock, &used);
  return ring::to_ns(used);
}

// See proc_pid_stat(5), which numbers the fields.
ProcessStatus::ProcessStatus(pid_t pid, pid_t tid) {
  std::string line(1024, '\0');
  line.resize(
      File::open(fmt::format("/proc/{}/task/{}/stat", pid, tid), O_RDONLY).read_at(0, line));
  const size_t open = line.find('(');
  const size_t close = line.rfind(')');
  if (close == std::string::npos) return;
  const auto fields = system_files::pieces_of(std::string_view(line).substr(close + 1), " ");
  constexpr size_t kState = 3, kParent = 4, kCodeStart = 26, kCodeEnd = 27, kStackStart = 28;
  if (fields.size() <= kStackStart - kState) return;
  const auto number = [&](size_t field) {
    return system_files::leading_number<uint64_t>(fields[field - kState]);
  };
  name = line.substr(open + 1, close - open - 1);
  state = fields[0][0];
  parent = static_cast<pid_t>(number(kParent));
  if (number(kStackStart) != 0)
    image = number(kCodeStart) ^ number(kCodeEnd) << 8 ^ number(kStackStart) << 16;
}

StatusLines::StatusLines(pid_t tid)
    : text_(system_files::text_of(fmt::format("/proc/{}/status", tid))) {}

std::string_view StatusLines::operator[](std::string_view key) const {
  return system_files::value_in(text_, key, ':');
}

}  // namespace furrow
