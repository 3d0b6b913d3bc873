#include "analysis/diff/repeats.h"

#include <algorithm>
#include <map>

#include "analysis/diff/device_change.h"
#include "base/error.h"
#include "trace/format/format.h"

namespace furrow::analysis::diff {
namespace {

namespace fs = std::filesystem;

void refuse_unlike(const Profile& side, const Profile& repeat) {
  const Run& first = side.runs[0];
  const Run& next = repeat.runs[0];
  for (const Run* run : {&first, &next}) {
    if (run->damage.empty()) continue;
    throw Error("{} is damaged or unfinished: {}; take it out of its folder, or record it again",
                run->path, run->damage);
  }
  // A file that does not know its command has its own name for one.
  const bool is_same = first.program == next.program || first.is_imported;
  if (is_same && !are_unrelated(side, repeat)) return;
  throw Error("{} and {} are traces of different programs: {}; a folder must hold repeats of one",
              first.path, next.path,
              is_same ? "they have few or no ranges in common"
                      : fmt::format("'{}' and '{}'", first.program, next.program));
}

}  // namespace

std::vector<fs::path> traces_in(const fs::path& path) {
  std::error_code error;
  const fs::directory_iterator entries(path, error);
  if (error) return {path};  // the reader of traces says what is wrong with it
  std::vector<fs::path> traces;
  for (const fs::directory_entry& entry : entries) {
    if (entry.path().extension() == trace::kStreamExtension) return {path};
    // A link that leads nowhere may have been a run, and must not go unnoticed.
    const bool may_be_trace = entry.is_directory(error) || !entry.exists(error);
    if (may_be_trace && !entry.path().filename().native().starts_with('.')) {
      traces.push_back(entry.path());
    }
  }
  if (traces.empty()) {
    throw Error(
        "{} is not a trace, and has no traces in it; give the folder that `furrow record` made, "
        "or a folder of those",
        path.string());
  }
  std::ranges::sort(traces);
  return traces;
}

void add_repeat(Profile& side, Profile repeat) {
  if (side.runs.empty()) {
    side = std::move(repeat);
    return;
  }
  refuse_unlike(side, repeat);
  std::map<std::pair<const Kind*, std::string_view>, Entry*> known;
  for (Entry& entry : side.entries) known[{entry.kind, entry.name}] = &entry;
  for (const Entry& theirs : repeat.entries) {
    const Kind* kind = &*side.kinds.insert(*theirs.kind).first;
    Entry*& ours = known[{kind, theirs.name}];
    if (ours == nullptr) ours = &side.entries.emplace_back(Entry{kind, theirs.name, theirs.place});
    ours->role = theirs.role;
    ours->calls.merge(theirs.calls);
    ours->calls.settle();
    ours->inside_stem_ns += theirs.inside_stem_ns;
  }
  side.self_ns += repeat.self_ns;
  side.runs.push_back(std::move(repeat.runs[0]));
}

bool are_unrelated(const Profile& one, const Profile& other) {
  if (one.entries.empty() || other.entries.empty()) {
    return one.entries.empty() != other.entries.empty();
  }
  const auto name_of = [is_imported = is_either_imported(one, other)](const Entry& entry) {
    return is_imported ? without_vendor(entry.stem().text) : entry.stem().text;
  };
  const auto shares_little = [&](const Profile& profile, const Profile& with) {
    constexpr uint64_t kLeastPart = 10;
    if (share_of_common_operators(profile, with) >= 1.0 / kLeastPart) return false;
    std::set<std::string> stems;
    for (const Entry& entry : with.entries) stems.insert(name_of(entry));
    uint64_t shared_ns = 0;
    for (const Entry& entry : profile.entries) {
      if (stems.contains(name_of(entry))) shared_ns += entry.calls.self().ns;
    }
    return shared_ns * kLeastPart < profile.self_ns;
  };
  return shares_little(one, other) && shares_little(other, one);
}

}  // namespace furrow::analysis::diff
