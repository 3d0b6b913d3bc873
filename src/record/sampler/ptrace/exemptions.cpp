#include "record/sampler/ptrace/exemptions.h"

#include <elf.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <ctime>
#include <fstream>
#include <string>

#include "base/file.h"

namespace furrow::sampler {
namespace {

bool has_just_begun(pid_t pid) {
  constexpr long kFirstCpuNs = 20'000'000;
  clockid_t clock = 0;
  timespec used{};
  return clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &used) == 0 &&
         used.tv_sec == 0 && used.tv_nsec < kFirstCpuNs;
}

bool is_32_bit(const std::string& program) {
  const std::string start = start_of(program, EI_NIDENT);
  return start.size() == EI_NIDENT && start[EI_CLASS] != ELFCLASS64;
}

bool has_text(const std::string& path, std::string_view text) {
  std::ifstream file(path);
  std::string part(size_t{1} << 20, '\0');
  // The parts overlap, by the first bytes of each.
  const std::streamsize room = std::ssize(part) - std::ssize(text);
  while (file.read(&part[text.size()], room).gcount() > 0) {
    if (part.find(text) != std::string::npos) return true;
    part.replace(0, text.size(), part.substr(part.size() - text.size()));
  }
  return false;
}

bool has_reserved_terabytes(const std::string& folder) {
  uint64_t pages = 0;
  std::ifstream(folder + "statm") >> pages;
  return pages * static_cast<uint64_t>(getpagesize()) >= uint64_t{1} << 40;
}

// Its runtime is a library, or a part of the program.
bool has_leak_sanitizer(const std::string& folder) {
  const std::string maps = folder + "maps";
  return has_text(maps, "asan.so") || has_text(maps, "lsan.so") || has_text(maps, "_rt.asan") ||
         has_text(folder + "exe", "LeakSanitizer has encountered");
}

}  // namespace

bool Exemptions::covers(pid_t pid, pid_t tid) {
  if (has_just_begun(pid)) {
    verdicts_.erase(pid);  // it was another's id
    return true;
  }
  const std::string folder = fmt::format("/proc/{}/", tid);
  struct stat program{};
  if (stat((folder + "exe").c_str(), &program) != 0) return false;  // nor can it be attached

  constexpr size_t kMostVerdicts = 4096;  // those of processes that have ended pile up
  if (verdicts_.size() > kMostVerdicts) verdicts_.clear();
  Verdict& verdict = verdicts_[pid];
  if (verdict.device != program.st_dev || verdict.inode != program.st_ino)
    verdict = {program.st_dev, program.st_ino, is_32_bit(folder + "exe")};
  // A sanitizer reserves that much when it starts. So do few other programs.
  if (!verdict.is_searched && has_reserved_terabytes(folder)) {
    verdict.is_searched = true;
    verdict.is_exempt = has_leak_sanitizer(folder);
  }
  return verdict.is_exempt;
}

}  // namespace furrow::sampler
