#include "trace/cluster/shared_trace.h"

#include <numeric>

#include "base/error.h"
#include "base/packing.h"
#include "base/parallel.h"
#include "trace/cluster/outline.h"
#include "trace/format/folder.h"
#include "trace/read/readers.h"

namespace furrow::trace {

void serialize(auto& archive, LostChunk& of) { archive(of.stream, of.offset, of.events, of.past); }
void serialize(auto& archive, Faults& of) { archive(of.lost, of.stray_ends, of.stray_stops); }

}  // namespace furrow::trace

namespace furrow::cluster {
namespace {

namespace fs = std::filesystem;

struct Division {
  std::vector<std::string> paths;
  std::vector<size_t> readers;
};

// A stream goes to the rank in whose part of all the bytes its middle lies.
std::string divide_streams(const fs::path& folder, size_t ranks) {
  const std::vector<fs::path> paths = trace::list_streams(folder);
  std::vector<double> weights;
  for (const fs::path& path : paths) {
    std::error_code error;
    const uintmax_t bytes = fs::file_size(path, error);
    weights.push_back(error ? 1 : static_cast<double>(bytes) + 1);
  }
  const double part =
      std::accumulate(weights.begin(), weights.end(), 0.0) / static_cast<double>(ranks);
  std::vector<size_t> readers;
  double before = 0;
  for (size_t at = 0; at < paths.size(); before += weights[at++]) {
    const auto reader = static_cast<size_t>((before + weights[at] / 2) / part);
    readers.push_back(std::min(reader, ranks - 1));
  }
  return pack(std::vector<std::string>(paths.begin(), paths.end()), readers);
}

Outlines outline_shared(const fs::path& path, size_t rank) {
  if (std::error_code error; !fs::exists(path, error) && !error) {
    throw Error("rank {} does not find {}; the trace must be on a file system that all nodes share",
                rank, path.string());
  }
  return outline(path);
}

// Each rank outlines its own streams, and gets the brief outlines of the rest.
class GroupOfReaders final : public trace::Readers {
 public:
  GroupOfReaders(RankGroup& group, const Division& division) : group_(group), division_(division) {
    const auto ours = std::ranges::equal_range(division.readers, group.rank());
    const auto first = static_cast<size_t>(ours.begin() - division.readers.begin());
    std::vector<std::string> full(ours.size());
    std::vector<std::string> briefs(ours.size());
    work_in_order(ours.size(), [&](size_t at) -> InTurn {
      Outlines outlines = outline_shared(division.paths[first + at], group.rank());
      full[at] = std::move(outlines.full);
      briefs[at] = std::move(outlines.brief);
      return [] {};
    });

    for (const std::string& of_rank : group.all_gather(pack(briefs))) {
      unpack(of_rank, briefs);
      std::ranges::move(briefs, std::back_inserter(outlines_));
    }
    std::ranges::move(full, outlines_.begin() + static_cast<ptrdiff_t>(first));
  }

  [[nodiscard]] size_t count() const override { return group_.size(); }
  [[nodiscard]] size_t own() const override { return group_.rank(); }
  [[nodiscard]] size_t reader_of(size_t at) const override { return division_.readers[at]; }

  std::unique_ptr<trace::ChunkSource> open(size_t at, const fs::path& /*path*/) override {
    return read_outline(outlines_[at]);
  }

  std::vector<std::string> trade(std::vector<std::string> outgoing) override {
    return group_.all_to_all(std::move(outgoing));
  }
  std::string from_first(std::string bytes) override { return group_.broadcast(std::move(bytes)); }

 private:
  RankGroup& group_;
  const Division& division_;
  std::vector<std::string> outlines_;
};

}  // namespace

std::unique_ptr<trace::Trace> open_trace(RankGroup& group, const fs::path& folder) {
  if (group.size() == 1) return std::make_unique<trace::Trace>(folder);
  // Only one rank lists the folder, which spares a cluster's file system.
  Division division;
  unpack(group.broadcast(group.is_first() ? divide_streams(folder, group.size()) : ""),
         division.paths, division.readers);
  const std::vector<fs::path> paths(division.paths.begin(), division.paths.end());
  return std::make_unique<trace::Trace>(paths, GroupOfReaders(group, division));
}

void pool_faults(RankGroup& group, trace::Trace& trace) {
  if (group.size() == 1) return;
  trace::Faults all;
  for (const std::string& bytes : group.all_gather(pack(trace.faults))) {
    trace::Faults theirs;
    unpack(bytes, theirs);
    all.stray_ends += theirs.stray_ends;
    all.stray_stops += theirs.stray_stops;
    all.lost.merge(theirs.lost);
  }
  const trace::Faults own = trace.faults;  // so that a second pooling does not count them twice
  trace.report(all);
  trace.faults = own;
}

}  // namespace furrow::cluster
