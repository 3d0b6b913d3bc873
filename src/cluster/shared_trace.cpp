#include "cluster/shared_trace.h"

#include <numeric>

#include "base/error.h"
#include "base/parallel.h"
#include "cluster/outline.h"
#include "trace/folder.h"
#include "trace/payload.h"
#include "trace/readers.h"

namespace furrow::cluster {
namespace {

namespace fs = std::filesystem;
using trace::PayloadReader;
using trace::PayloadWriter;

struct Division {
  std::vector<fs::path> paths;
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
  PayloadWriter out;
  double before = 0;
  for (size_t at = 0; at < paths.size(); before += weights[at++]) {
    const auto reader = static_cast<size_t>((before + weights[at] / 2) / part);
    out.text(paths[at].native()).number(std::min(reader, ranks - 1));
  }
  return std::string(out.bytes());
}

// Only one rank lists the folder, which spares a cluster's file system.
Division agree_on_division(Team& team, const fs::path& folder) {
  const std::string bytes =
      team.broadcast(team.is_first() ? divide_streams(folder, team.size()) : "");
  Division division;
  for (PayloadReader in(bytes); !in.is_at_end();) {
    division.paths.emplace_back(in.text());
    division.readers.push_back(in.number());
  }
  return division;
}

Outlines outline_shared(const fs::path& path, size_t rank) {
  if (std::error_code error; !fs::exists(path, error) && !error) {
    throw Error("rank {} does not find {}; the trace must be on a file system that all nodes share",
                rank, path.string());
  }
  return outline(path);
}

// Each rank outlines its own streams, and gets the brief outlines of the rest.
class TeamOfReaders final : public trace::Readers {
 public:
  TeamOfReaders(Team& team, const Division& division) : team_(team), division_(division) {
    const auto ours = std::ranges::equal_range(division.readers, team.rank());
    const auto first = static_cast<size_t>(ours.begin() - division.readers.begin());
    full_.resize(ours.size());
    PayloadWriter briefs;
    work_in_order(ours.size(), [&](size_t at) -> InTurn {
      Outlines outlines = outline_shared(division.paths[first + at], team.rank());
      full_[at] = std::move(outlines.full);
      return [&briefs, brief = std::move(outlines.brief)] { briefs.text(brief); };
    });

    gathered_ = team.all_gather(briefs.bytes());
    for (const std::string& of_rank : gathered_) {
      for (PayloadReader in(of_rank); !in.is_at_end();) outlines_.push_back(in.text());
    }
    std::ranges::copy(full_, outlines_.begin() + static_cast<ptrdiff_t>(first));
  }

  [[nodiscard]] size_t count() const override { return team_.size(); }
  [[nodiscard]] size_t own() const override { return team_.rank(); }
  [[nodiscard]] size_t reader_of(size_t at) const override { return division_.readers[at]; }

  std::unique_ptr<trace::ChunkSource> open(size_t at, const fs::path& /*path*/) override {
    return read_outline(outlines_[at]);
  }

  std::vector<std::string> trade(std::vector<std::string> outgoing) override {
    return team_.all_to_all(std::move(outgoing));
  }
  std::string from_first(std::string bytes) override { return team_.broadcast(std::move(bytes)); }

 private:
  Team& team_;
  const Division& division_;
  std::vector<std::string> full_;
  std::vector<std::string> gathered_;
  std::vector<std::string_view> outlines_;  // into those two
};

}  // namespace

std::unique_ptr<trace::Trace> open_trace(Team& team, const fs::path& folder) {
  if (team.size() == 1) return std::make_unique<trace::Trace>(folder);
  const Division division = agree_on_division(team, folder);
  return std::make_unique<trace::Trace>(division.paths, TeamOfReaders(team, division));
}

void pool_faults(Team& team, trace::Trace& trace) {
  if (team.size() == 1) return;
  PayloadWriter out;
  out.number(trace.faults.stray_ends).number(trace.faults.stray_stops);
  for (const trace::LostChunk& chunk : trace.faults.lost) {
    out.number(chunk.stream).number(chunk.offset).number(chunk.events);
    out.number(static_cast<uint64_t>(chunk.past));
  }
  trace::Faults all;
  for (const std::string& bytes : team.all_gather(out.bytes())) {
    PayloadReader in(bytes);
    all.stray_ends += in.number();
    all.stray_stops += in.number();
    while (!in.is_at_end()) {
      all.lost.insert({in.number(), in.number(), static_cast<uint32_t>(in.number()),
                       static_cast<trace::Limit>(in.number())});
    }
  }
  const trace::Faults own = trace.faults;  // so that a second pooling does not count them twice
  trace.report(all);
  trace.faults = own;
}

}  // namespace furrow::cluster
