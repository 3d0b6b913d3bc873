#include "analysis/serialize.h"

#include <zstd.h>

#include "base/error.h"

namespace furrow::analysis {
namespace {

constexpr size_t kPieceBytes = 256 << 10;

size_t checked(size_t result) {
  if (ZSTD_isError(result) == 0) return result;
  throw Error("cannot pass results between ranks: {}", ZSTD_getErrorName(result));
}

}  // namespace

std::streamsize Compressor::xsputn(const char* bytes, std::streamsize count) {
  if (piece.size() >= kPieceBytes) sync();
  piece.append(bytes, static_cast<size_t>(count));
  return count;
}

int Compressor::sync() {
  std::string frame(ZSTD_compressBound(piece.size()), '\0');
  frame.resize(checked(ZSTD_compress(frame.data(), frame.size(), piece.data(), piece.size(), 1)));
  frames += frame;
  piece.clear();
  return 0;
}

Expander::int_type Expander::underflow() {
  if (frames.empty()) return traits_type::eof();
  const size_t bytes = checked(ZSTD_findFrameCompressedSize(frames.data(), frames.size()));
  piece.resize(checked(ZSTD_getFrameContentSize(frames.data(), bytes)));
  checked(ZSTD_decompress(piece.data(), piece.size(), frames.data(), bytes));
  frames.remove_prefix(bytes);
  setg(piece.data(), piece.data(), piece.data() + piece.size());
  return traits_type::to_int_type(piece[0]);
}

}  // namespace furrow::analysis
