#include "collector/spare_rings.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "ring/layout.h"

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

bool SpareRings::are_affordable(const SessionFolder& session) {
  constexpr uint64_t kShareOfFree = 16;
  struct statfs space{};
  return statfs(session.path().c_str(), &space) == 0 &&
         space.f_bavail * static_cast<uint64_t>(space.f_bsize) / kShareOfFree >=
             kMostSpares * (ring::kHeaderBytes + ring::kSmallestRingBytes);
}

void SpareRings::dispose_of(const std::vector<std::string>& names, const SessionFolder& session) {
  const bool recycles = names.size() >= kFewestToRecycle && are_affordable(session);
  for (const std::string& name : names) {
    const std::filesystem::path spent = session.path() / name;
    // A spare whose number is passed before it is in place would stay unused.
    const uint32_t soonest = session.control().rings_named + 2;
    if (next_number_ - soonest > kMostSpares) next_number_ = soonest;
    if (recycles && next_number_ - soonest < kMostSpares &&
        recycle(spent, session.path() / fmt::format("{}{}", ring::kUnreadyPrefix, next_number_))) {
      ++next_number_;
    } else {
      unlink(spent.c_str());
    }
  }
}

}  // namespace furrow::collector
