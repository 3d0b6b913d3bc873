#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace furrow::trace {

// Ranks, as runs of consecutive numbers.
class RankSet {
 public:
  // From text such as "0,4-7". Nothing if it is not of that form.
  static std::optional<RankSet> parse(std::string_view text);
  static RankSet below(uint32_t count);

  void add(uint32_t rank) { add(rank, rank); }
  void add(uint32_t first, uint32_t last);
  void add(const RankSet& other) {
    for (const Run& run : other.runs_) add(run.first, run.last);
  }
  [[nodiscard]] RankSet without(const RankSet& other) const;

  [[nodiscard]] bool empty() const { return runs_.empty(); }
  [[nodiscard]] uint32_t size() const;
  [[nodiscard]] uint32_t front() const { return runs_.front().first; }
  [[nodiscard]] bool contains(uint32_t rank) const;

  // What `parse` takes.
  [[nodiscard]] std::string text() const { return text_of(runs_.size()); }
  // For a message, and so always short: "rank 3", "ranks 0,4-7", "900 ranks (1,3,5,...)".
  [[nodiscard]] std::string phrase() const;

 private:
  struct Run {
    uint32_t first;
    uint32_t last;
  };

  [[nodiscard]] std::string text_of(size_t runs) const;

  std::vector<Run> runs_;  // in order, with gaps between them
};

}  // namespace furrow::trace
