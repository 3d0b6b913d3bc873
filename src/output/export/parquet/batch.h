// What `furrow` sends to `furrow-parquet`: for each list of a batch its length, and then its
// bytes. A batch is a row group, and one with no rows ends the table.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace furrow::output::columns {

inline constexpr std::array kTextColumns = {"type", "domain", "name", "op", "thread"};
inline constexpr int32_t kAbsent = INT32_MIN;

// What the events of one label and thread share.
struct Source {
  std::array<uint32_t, kTextColumns.size() + 1> text_bounds;  // in Batch::text
  uint32_t pid;
  uint32_t tid;
  int32_t device;  // or kAbsent
  uint32_t has_queue;
  uint64_t queue;
};

struct Batch {
  template <typename Visit>
  void for_each_list(Visit visit) {
    const auto each = [&](auto&... lists) { (visit(lists), ...); };
    each(rank, sources, text, args, source, start_ns, end_ns, self_ns, correlation, depth, args_end,
         unfinished);
  }

  [[nodiscard]] size_t rows() const { return source.size(); }

  std::vector<uint32_t> rank;  // one item, which names its folder
  std::vector<Source> sources;
  std::string text;
  std::string args;

  // One item for each row.
  std::vector<uint32_t> source;
  std::vector<uint64_t> start_ns;
  std::vector<uint64_t> end_ns;
  std::vector<uint64_t> self_ns;
  std::vector<uint64_t> correlation;  // or 0
  std::vector<int32_t> depth;         // or kAbsent
  std::vector<int32_t> args_end;      // a row's arguments start where the previous row's end
  std::vector<uint8_t> unfinished;
};

}  // namespace furrow::output::columns
