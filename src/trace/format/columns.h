// Columns of 32-bit numbers, stored as one compressed block per byte position. Bytes of like rank
// compress well together, and unlike varints they split and join with no branch.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "trace/format/payload.h"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace furrow::trace {

uint64_t sum_of(std::span<const uint32_t> values);

class ColumnEncoder {
 public:
  // Repeats are worth looking for in structure, but seldom in the noise of measured times.
  enum class Content : uint8_t { kRepetitive, kNoisy };

  ColumnEncoder();

  void block(std::string_view bytes, Content content, PayloadWriter& out);
  void column(std::span<const uint32_t> values, Content content, PayloadWriter& out);

 private:
  std::unique_ptr<ZSTD_CCtx_s, size_t (*)(ZSTD_CCtx_s*)> context_;
  std::string plane_;
  std::string compressed_;
};

class ColumnDecoder {
 public:
  ColumnDecoder();

  // Valid until the next call. Both throw PastLimit before they take more room than they are given.
  std::string_view block(PayloadReader& in, uint64_t most_bytes);
  void column(PayloadReader& in, uint64_t most_values, std::vector<uint32_t>& values);

 private:
  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> context_;
  std::string expanded_;
};

}  // namespace furrow::trace
