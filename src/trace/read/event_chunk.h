#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "trace/format/columns.h"
#include "trace/format/format.h"
#include "trace/format/label.h"
#include "trace/format/limits.h"

namespace furrow::trace {

// A chunk of events, expanded and checked. One object serves chunk after chunk.
class EventChunk {
 public:
  struct Carried {
    uint32_t label;
    Ticks start;
    size_t first_arg;  // in `carried_args`
  };

  // Throws Malformed unless every code has its label and its words, and no time is past the
  // header's.
  void decode(const ChunkHeader& header, std::string_view payload);
  // Only `first`, `labels` and what is carried.
  void decode_dictionary(const ChunkHeader& header, std::string_view payload);

  Ticks first = 0;
  bool may_have_spans = true;
  std::vector<Label> labels;
  std::vector<Carried> carried;  // the ranges that were open at `first`, outermost first
  std::vector<uint64_t> carried_args;
  std::vector<uint32_t> codes;
  std::vector<uint32_t> deltas;
  std::vector<uint64_t> words;  // span keys and arguments, in the order of their events

 private:
  void read_dictionary(PayloadReader& payload, const ChunkLimits& limits);
  void restore_words();

  ColumnDecoder decoder_;
  std::vector<uint32_t> word_counts_;  // by code
  std::vector<uint32_t> low_words_;
  std::vector<uint32_t> high_words_;
};

}  // namespace furrow::trace
