// What a comparison needs to know of one side: a run, or repeats of one.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/arithmetic.h"
#include "analysis/diff/calls.h"
#include "analysis/diff/device_time.h"
#include "analysis/diff/names.h"
#include "analysis/diff/periods.h"
#include "trace/read/trace.h"

namespace furrow::analysis::diff {

// Further names with one stem share an entry, so that memory does not grow with a running number.
inline constexpr size_t kMostNamesOfStem = 200;

// What many names have in common.
struct Kind {
  std::string domain;
  std::string scope;
  bool is_wait = false;
  bool is_annotation = false;

  auto operator<=>(const Kind&) const = default;
};

// All calls of one name.
struct Entry {
  [[nodiscard]] Stem stem() const { return stem_of(name, place.get()); }

  const Kind* kind = nullptr;
  std::string name;
  std::shared_ptr<const trace::Place> place{};
  bool is_pooled = false;  // it stands for all names with this stem
  Role role{};
  bool is_beside_work = false;  // on a thread that has more than calls of functions
  Calls calls{};                // one that is inside another of these adds nothing to the total
  uint64_t inside_stem_ns = 0;  // of the total, inside other names with its stem
};

// A range that repeats, and so may be the program's step.
struct Loop {
  using Key = std::pair<Kind, std::string>;  // with the stem of its names

  std::string name;
  size_t thread = 0;  // the slowest of those that make it
  Periods periods{};  // on that thread
  size_t threads = 1;
  uint64_t calls = 0;  // on all threads
};

struct SampledRun;

// One trace.
struct Run {
  std::string path;
  std::string program;  // the name of the process with most events
  trace::Run recorded;
  uint64_t duration_ns = 0;     // of the part that the filter keeps
  uint64_t mpi_startup_ns = 0;  // for which all ranks were in MPI_Init or MPI_Finalize
  uint64_t outside_ns = 0;  // for which the busiest thread of the least busy rank was in no range
  uint64_t unfinished = 0;
  uint64_t dropped = 0;
  size_t threads = 0;  // that have ranges
  bool is_complete = true;
  bool is_imported = false;
  std::string damage;                // what is wrong with its files, if anything
  std::set<std::string> unfollowed;  // what ran without being recorded
  std::string cut_by;                // the option that took its start or end away, if any
  std::optional<uint64_t> cut_ns;    // where the filter ends it, if that is early
  bool was_full = false;             // recording stopped at its greatest size
  bool has_holes = false;            // recording was off for some of the time
  bool has_pauses = false;           // it may have been off between two steps
  std::string name_filter;           // as typed, if one is set
  std::map<Loop::Key, Loop> loops;
  std::shared_ptr<const SampledRun> samples;  // null if it has none
  DeviceTime device;
  MarkedSteps steps;

  [[nodiscard]] double own_ns() const { return real(duration_ns) - real(mpi_startup_ns); }
  [[nodiscard]] bool is_partial() const { return has_holes || !cut_by.empty(); }
};

// Sets what does not come from its events. Call it once they have been read.
void describe_run(const trace::Trace& trace, Run& run);

struct Profile {
  std::vector<Run> runs;
  std::set<Kind> kinds;
  std::deque<Entry> entries;  // summed over the runs
  uint64_t self_ns = 0;       // of all entries

  Profile() = default;
  // Not to be copied: its entries point to its kinds.
  Profile(Profile&&) = default;
  Profile& operator=(Profile&&) = default;

  [[nodiscard]] double per_run(uint64_t sum) const { return real(sum) / real(runs.size()); }
  template <typename Number>
  [[nodiscard]] double mean(Number Run::* figure) const {
    return per_run(sum_of(runs, figure));
  }
};

inline bool is_either_imported(const Profile& one, const Profile& other) {
  return one.runs[0].is_imported || other.runs[0].is_imported;
}

struct Figures {
  uint64_t count = 0;
  uint64_t total_ns = 0;
  uint64_t self_ns = 0;
};

// The mean over the profile's runs. All 0 if `entry` is null.
Figures per_run(const Profile& profile, const Entry* entry);

Profile profile_of(trace::Trace& trace, const trace::Progress& progress = {});

}  // namespace furrow::analysis::diff
