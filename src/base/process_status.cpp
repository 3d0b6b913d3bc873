#include "base/process_status.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <sstream>
#include <string>

#include "base/file.h"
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

ProcessStatus::ProcessStatus(pid_t pid) {
  std::string line(128, '\0');  // as far as the parent
  line.resize(File::open(fmt::format("/proc/{}/stat", pid), O_RDONLY).read_at(0, line));
  if (const size_t end_of_name = line.rfind(')'); end_of_name != std::string::npos)
    std::istringstream(line.substr(end_of_name + 1)) >> state >> parent;
}

}  // namespace furrow
