#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "trace/columns.h"
#include "trace/format.h"
#include "trace/label.h"

namespace furrow::trace {

// A chunk of events, expanded and checked. One object serves chunk after chunk.
class EventChunk {
 public:
  struct Carried {
    uint32_t label;
    Ticks start;
    size_t first_arg;  // in `carried_args`
  };

  // Throws Malformed unless every code has its label and its words, and every end its range.
  void decode(const ChunkHeader& header, std::string_view payload);

  Ticks first = 0;
  std::vector<Label> labels;
  std::vector<Carried> carried;  // the ranges that were open at `first`, outermost first
  std::vector<uint64_t> carried_args;
  std::vector<uint32_t> codes;
  std::vector<uint32_t> deltas;
  std::vector<uint64_t> words;  // span keys and arguments, in the order of their events
  size_t max_depth = 0;

 private:
  // What a code means for the two checks below.
  struct Effect {
    int32_t depth;
    uint32_t words;
  };

  void read_dictionary(PayloadReader in);
  uint64_t check_nesting();
  void restore_words();

  ColumnDecoder decoder_;
  std::vector<Effect> effects_;
  std::vector<uint32_t> low_words_;
  std::vector<uint32_t> high_words_;
};

}  // namespace furrow::trace
