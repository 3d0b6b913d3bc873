#include "output/export/pprof/gzip.h"

#include <array>
#include <new>

namespace furrow::output {

Gzip::Gzip(Output& output) : output_(output) {
  constexpr int kWithGzipHeader = 16;
  constexpr int kUsualMemoryLevel = 8;
  if (deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + kWithGzipHeader,
                   kUsualMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
}

void Gzip::compress(std::string_view bytes, int flush) {
  stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream_.avail_in = static_cast<uInt>(bytes.size());
  std::array<char, 16 << 10> piece;  // NOLINT(*-member-init)
  do {
    stream_.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream_.avail_out = piece.size();
    deflate(&stream_, flush);
    output_.buffer().append(piece.data(), piece.size() - stream_.avail_out);
  } while (stream_.avail_out == 0);
  output_.drain();
}

}  // namespace furrow::output
