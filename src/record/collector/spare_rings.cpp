// The part of SessionFolder that disposes of the files of rings whose processes have ended. Where
// many processes come and go, it empties some and gives them the names under which the next rings
// will be set up, which spares those processes making a file and reserving its memory.

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "common/ring/layout.h"
#include "record/collector/session_folder.h"

namespace furrow::collector {
namespace {

constexpr uint32_t kMostSpares = 256;
constexpr size_t kFewestToRecycle = 32;

bool recycle(const std::filesystem::path& spent, const std::filesystem::path& spare) {
  constexpr std::array<char, ring::kHeaderBytes> kEmptyHeader{};
  const File file = File::open(spent, O_WRONLY);
  return file && !file.is_locked_elsewhere() &&
         file.write({kEmptyHeader.data(), kEmptyHeader.size()}) &&
         renameat2(AT_FDCWD, spent.c_str(), AT_FDCWD, spare.c_str(), RENAME_NOREPLACE) == 0;
}

}  // namespace

bool SessionFolder::can_afford_spares() const {
  constexpr uint64_t kShareOfFree = 16;
  struct statfs space{};
  return statfs(path_.c_str(), &space) == 0 &&
         space.f_bavail * static_cast<uint64_t>(space.f_bsize) / kShareOfFree >=
             kMostSpares * (ring::kHeaderBytes + ring::kSmallestRingBytes);
}

void SessionFolder::dispose_of(const std::vector<std::string>& names) {
  const bool recycles = names.size() >= kFewestToRecycle && can_afford_spares();
  for (const std::string& name : names) {
    const std::filesystem::path spent = path_ / name;
    // A spare whose number is passed before it is in place would stay unused.
    const uint32_t soonest = control().rings_named + 2;
    if (next_spare_ - soonest > kMostSpares) next_spare_ = soonest;
    if (recycles && next_spare_ - soonest < kMostSpares &&
        recycle(spent, path_ / fmt::format("{}{}", ring::kUnreadyPrefix, next_spare_))) {
      ++next_spare_;
    } else {
      unlink(spent.c_str());
    }
  }
}

}  // namespace furrow::collector
