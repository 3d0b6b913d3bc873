#include "trace/format/columns.h"

#define ZSTD_STATIC_LINKING_ONLY  // for one parameter's number, which a library may refuse unharmed
#include <zstd.h>

#include <algorithm>
#include <bit>
#include <new>

#include "trace/format/limits.h"

namespace furrow::trace {
namespace {

#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define FURROW_WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define FURROW_WIDEST_VECTORS
#endif

FURROW_WIDEST_VECTORS uint32_t bits_in_any(std::span<const uint32_t> values) {
  uint32_t any = 0;
  for (const uint32_t value : values) any |= value;
  return any;
}

// The __restrict is what lets the compiler vectorise loops over char.
FURROW_WIDEST_VECTORS void split_plane(std::span<const uint32_t> values, int shift,
                                       char* __restrict plane) {
  for (size_t at = 0; at < values.size(); ++at) plane[at] = static_cast<char>(values[at] >> shift);
}

FURROW_WIDEST_VECTORS void join_plane(const char* __restrict plane, int shift,
                                      std::span<uint32_t> values) {
  if (shift == 0) {
    for (size_t at = 0; at < values.size(); ++at) values[at] = static_cast<uint8_t>(plane[at]);
    return;
  }
  for (size_t at = 0; at < values.size(); ++at) {
    values[at] |= uint32_t{static_cast<uint8_t>(plane[at])} << shift;
  }
}

FURROW_WIDEST_VECTORS uint64_t add_up(std::span<const uint32_t> values) {
  uint64_t sum = 0;
  for (const uint32_t value : values) sum += value;
  return sum;
}

}  // namespace

uint64_t sum_of(std::span<const uint32_t> values) { return add_up(values); }

ColumnEncoder::ColumnEncoder() : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!context_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_literalCompressionMode, 1);  // always
}

void ColumnEncoder::block(std::string_view bytes, Content content, PayloadWriter& out) {
  constexpr size_t kTooSmallToGain = 64;
  std::string_view stored = bytes;
  if (bytes.size() > kTooSmallToGain) {
    // At this level the target length is the stride of the search. A long one leaves little but
    // Huffman coding, which is several times quicker in both directions.
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_targetLength,
                           content == Content::kNoisy ? 4096 : 0);
    compressed_.resize(std::max(compressed_.size(), ZSTD_compressBound(bytes.size())));
    const size_t size = ZSTD_compress2(context_.get(), compressed_.data(), compressed_.size(),
                                       bytes.data(), bytes.size());
    if (ZSTD_isError(size) == 0 && size < bytes.size()) stored = {compressed_.data(), size};
  }
  out.number(bytes.size()).text(stored);
}

void ColumnEncoder::column(std::span<const uint32_t> values, Content content, PayloadWriter& out) {
  const int planes = (static_cast<int>(std::bit_width(bits_in_any(values))) + 7) / 8;
  out.number(values.size()).number(static_cast<uint64_t>(planes));

  plane_.resize(std::max(plane_.size(), values.size()));
  for (int plane = 0; plane < planes; ++plane) {
    split_plane(values, plane * 8, plane_.data());
    block({plane_.data(), values.size()}, plane == 0 ? content : Content::kRepetitive, out);
  }
}

ColumnDecoder::ColumnDecoder() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!context_) throw std::bad_alloc();
}

std::string_view ColumnDecoder::block(PayloadReader& in, uint64_t most_bytes) {
  const size_t size = at_most(most_bytes, in.number(), Limit::kChunkSize);
  const std::string_view stored = in.text();
  if (stored.size() == size) return stored;

  if (ZSTD_getFrameContentSize(stored.data(), stored.size()) != size) throw Malformed();
  expanded_.resize(std::max(expanded_.size(), size));
  if (ZSTD_decompressDCtx(context_.get(), expanded_.data(), size, stored.data(), stored.size()) !=
      size) {
    throw Malformed();
  }
  return {expanded_.data(), size};
}

void ColumnDecoder::column(PayloadReader& in, uint64_t most_values, std::vector<uint32_t>& values) {
  values.resize(at_most(most_values, in.number(), Limit::kChunkSize));
  const auto planes = static_cast<int>(in.number_below(sizeof(uint32_t) + 1));
  if (planes == 0) std::ranges::fill(values, 0);
  for (int plane = 0; plane < planes; ++plane) {
    const std::string_view bytes = block(in, values.size());
    if (bytes.size() != values.size()) throw Malformed();
    join_plane(bytes.data(), plane * 8, values);
  }
}

}  // namespace furrow::trace
