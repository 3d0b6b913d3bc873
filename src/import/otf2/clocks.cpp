#include "import/otf2/clocks.h"

#include <fmt/core.h>

#include <set>

#include "base/units.h"
#include "import/limits.h"
#include "import/otf2/pairing.h"

namespace furrow::import::otf2 {
namespace {

// One rank's collectives on the world.
struct Barriers {
  void take(const Record& event, const Definitions& definitions) {
    constexpr size_t kMostKept = 1000;
    const Time time = definitions.time_of(event.ticks);
    is_doubtful |= event.kind == Kind::kMeasurementOnOff || std::abs(time) > kLongestEvent;
    if (event.kind == Kind::kEnter) entered = time;
    const Comm* comm =
        event.kind == Kind::kMpiCollectiveEnd ? definitions.comms.get(event[1]) : nullptr;
    if (comm == nullptr || definitions.text(comm->name) != "MPI_COMM_WORLD") return;
    history = Pairing::channel_of({history, event[0]});
    const bool needs_all = event[0] == OTF2_COLLECTIVE_OP_BARRIER ||
                           (event[0] == OTF2_COLLECTIVE_OP_ALLREDUCE && event[4] != 0);
    if (needs_all && times.size() < kMostKept) times.emplace_back(entered, time);
  }

  std::vector<std::pair<Time, Time>> times;  // of entering and leaving
  Time entered = 0;
  uint64_t history = 0;
  bool is_doubtful = false;
};

// What may be added to a rank's times.
struct Shift {
  Time least = -kNoEnd;
  Time most = kNoEnd;
  Time likely = 0;  // since ranks leave a barrier nearly together
};

// It may be any, unless the two ranks have the same collectives.
Shift shift_of(const Barriers& first, const Barriers& other) {
  Shift shift;
  if (first.is_doubtful || other.is_doubtful || first.history != other.history ||
      first.times.empty() || first.times.size() != other.times.size())
    return shift;
  std::vector<Time> leads;
  for (size_t at = 0; at < first.times.size(); ++at) {
    shift.least = std::max(shift.least, first.times[at].first - other.times[at].second);
    shift.most = std::min(shift.most, first.times[at].second - other.times[at].first);
    leads.push_back(first.times[at].second - other.times[at].second);
  }
  std::ranges::sort(leads);
  shift.likely = std::min(std::max(leads[leads.size() / 2], shift.least), shift.most);
  return shift;
}

}  // namespace

Table<Time> clock_shifts(const Archive& archive, const Definitions& definitions,
                         Recording& recording) {
  Table<Time> shifts;
  const std::span ranks = definitions.participants(OTF2_PARADIGM_MPI);
  if (ranks.size() < 2 || archive.is_by_furrow() || archive.has_mappings(ranks) ||
      std::set(ranks.begin(), ranks.end()).size() != ranks.size())
    return shifts;
  Barriers first;
  Barriers current;
  uint64_t rank = 0;
  Time error_ns = 0;
  uint64_t drifting = 0;
  archive.read_events(ranks, [&](const Record& event) {
    if (event.kind != Kind::kEnd) return current.take(event, definitions);
    current.is_doubtful |= static_cast<Ending>(event[0]) != Ending::kWhole;
    if (rank == 0) first = current;
    const auto [least, most, likely] = shift_of(first, std::exchange(current, {}));
    if (rank != 0 && least > most) {
      ++drifting;
    } else if (rank != 0 && (least > 0 || most < 0)) {
      shifts[rank] = likely;
      error_ns = std::max({error_ns, most - likely, likely - least});
    }
    ++rank;
  });
  recording.note(
      Notice::kClocksAligned,
      fmt::format("ranks had clocks of their own, which were set by the world's barriers "
                  "and reductions to within {} of rank 0's",
                  readable_duration(static_cast<uint64_t>(error_ns))),
      shifts.size());
  recording.note(
      Notice::kClocksUncertain,
      "ranks have clocks that drift from rank 0's, and the archive has no offsets; waits "
      "between ranks may be wrong",
      drifting);
  return shifts;
}

}  // namespace furrow::import::otf2
