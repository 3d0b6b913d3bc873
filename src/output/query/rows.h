// Events, copied out of their chunks so that SQLite can take them one by one.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "output/args_json.h"
#include "trace/format/label.h"
#include "trace/read/trace.h"

namespace furrow::query {

enum class Table : uint8_t { kRanges, kMarks, kCounters };

// What the rows of one label share.
struct RowLabel {
  trace::Label label;
  const trace::Thread* thread;
  mutable std::optional<output::ArgsJson> args_json{};  // made when first asked for
};

struct Row {
  static constexpr int32_t kNoDepth = -1;

  const RowLabel* of;
  uint64_t start_ns;
  uint64_t end_ns;
  uint64_t self_ns;
  size_t first_word;
  int32_t depth;
  bool unfinished;
};

struct Batch {
  [[nodiscard]] trace::Event event(const Row& row) const {
    return {&row.of->label, words.data() + row.first_word, row.start_ns};
  }

  void clear() {
    rows.clear();
    labels.clear();
    words.clear();
  }

  std::vector<Row> rows;
  std::deque<RowLabel> labels;
  std::vector<uint64_t> words;
};

}  // namespace furrow::query
