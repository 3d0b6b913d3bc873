// Groups records by key, in bounded memory, as a database's hash join does. Each record goes to a
// bin by its key. Bins overflow into a temporary file, and are read back one at a time.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/parallel.h"
#include "trace/cluster/rank_group.h"

namespace furrow::analysis {

// Its first two words are its key, of which the first is a hash.
using Record = std::array<uint64_t, 8>;

// Mixes a hash with one more number. For either one held fixed, it is a bijection.
constexpr uint64_t mix(uint64_t hash, uint64_t number) {
  hash = (hash ^ number) * 0x9e3779b97f4a7c15;
  hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
  return hash ^ hash >> 32;
}

// Buffers the records of one core for the bins. Each word is stored as its difference from the
// same word of the record before, in as few bytes as that needs.
class BinWriter {
 public:
  explicit BinWriter(size_t bins) : bins_(bins) {}

  // Records with the same key must have the same `hash`.
  void add(uint64_t hash, const Record& record);

 private:
  friend class Bins;

  struct Buffer {
    Record last{};
    size_t used = 0;
    std::string bytes;
  };

  size_t bins_;
  std::vector<Buffer> buffers_;  // none until the first record
};

// The records of one bin.
class Bin {
 public:
  explicit Bin(std::span<const std::string> pieces);

  // Calls `visit` once for each key, with its records, which it may reorder.
  template <typename Visit>
  void for_each_group(Visit visit) const {
    std::vector<const Record*> group;
    for (const uint32_t first : firsts_) {
      group.clear();
      for (uint32_t at = first; at != kLast; at = next_[at]) group.push_back(&records_[at]);
      visit(std::span(group));
    }
  }

 private:
  static constexpr uint32_t kLast = ~uint32_t{0};

  void unpack(std::string_view bytes);

  std::vector<Record> records_;
  std::vector<uint32_t> firsts_;  // of each key
  std::vector<uint32_t> next_;    // with the same key
};

class Bins {
 public:
  Bins(size_t count, size_t most_in_memory) : bins_(count), most_in_memory_(most_in_memory) {}

  [[nodiscard]] size_t count() const { return bins_.size(); }
  void add(BinWriter&& writer);

  // All readers call this. Each bin goes to one core of one reader, with what all have put in it.
  // What `work` returns is called one at a time.
  void drain(cluster::RankGroup& readers, const std::function<InTurn(const Bin&)>& work);

 private:
  // Each block in the file ends with the extent of the one before, so there is no index to grow.
  struct Extent {
    uint64_t offset = 0;
    uint64_t bytes = 0;
  };

  struct Stored {
    std::string recent;
    Extent last_block;
  };

  void spill(Stored& bin);
  std::string take(size_t bin);

  std::vector<Stored> bins_;
  size_t most_in_memory_;  // in bytes
  File file_;
  uint64_t file_bytes_ = 0;
};

}  // namespace furrow::analysis
