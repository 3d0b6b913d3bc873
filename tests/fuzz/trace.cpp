// An input is a byte that chooses the reading, one that chooses a filter, and streams laid end to
// end. A chunk's payload runs to the next magic, and its length, sequence number and checksums are
// made right here. So changed bytes reach the decoder, and what reads its events.

#include <fmt/core.h>

#include <cstring>

#include "base/error.h"
#include "fuzz/parsers.h"
#include "fuzz/readings.h"
#include "fuzz/sample_job.h"
#include "trace/format/folder.h"
#include "trace/read/event_chunk.h"
#include "trace/read/readers.h"

namespace furrow::fuzz {
namespace {

namespace fs = std::filesystem;
using trace::ChunkHeader;
using trace::ChunkKind;
using trace::PayloadReader;
using trace::PayloadWriter;

// Flags that only an input has.
constexpr uint16_t kStaysUnsealed = 1 << 15;
// The dictionary as a text, and then for each event its code, its delta and a list of its words.
constexpr uint16_t kIsInRows = 1 << 14;
// Its payload is laid over the cache of clocks' offsets.
constexpr ChunkKind kCache{};

constexpr trace::StreamHeader kStreamHeader;
constexpr std::string_view kStreamMagic(kStreamHeader.magic.data(), kStreamHeader.magic.size());

std::string_view take_piece(std::string_view& input, std::string_view next_magic) {
  const std::string_view piece = input.substr(0, input.find(next_magic, 1));
  input.remove_prefix(piece.size());
  return piece;
}

std::string columns_of(std::string_view rows, ChunkHeader& header) {
  std::string_view dictionary;
  std::array<std::vector<uint32_t>, 4> columns;
  try {
    PayloadReader in(rows);
    dictionary = in.text();
    while (!in.is_at_end()) {
      for (const uint64_t column : {0U, 1U})
        columns[column].push_back(static_cast<uint32_t>(in.number()));
      for (uint64_t words = in.number(); words > 0; --words) {
        const uint64_t word = in.number();
        columns[2].push_back(static_cast<uint32_t>(word));
        columns[3].push_back(static_cast<uint32_t>(word >> 32));
      }
    }
  } catch (const trace::Malformed&) {
    columns[0].resize(columns[1].size());
  }
  header.events = static_cast<uint32_t>(columns[0].size());
  header.last = std::max(header.last, header.first + trace::sum_of(columns[1]));

  static trace::ColumnEncoder encoder;
  PayloadWriter out;
  out.number(dictionary.size()).text(dictionary);
  for (const auto& column : columns)
    encoder.column(column, trace::ColumnEncoder::Content::kNoisy, out);
  return std::string(out.bytes());
}

std::string rows_of(std::string_view payload, const ChunkHeader& header) {
  trace::EventChunk chunk;
  chunk.decode(header, payload);
  trace::ColumnDecoder decoder;
  PayloadReader in(payload);
  PayloadWriter out;
  out.text(decoder.block(in, UINT32_MAX));
  std::array<std::vector<uint32_t>, 4> columns;
  for (auto& column : columns) decoder.column(in, UINT32_MAX, column);
  size_t word = 0;
  for (size_t at = 0; at < chunk.codes.size(); ++at) {
    const uint32_t code = chunk.codes[at];
    size_t words = code == trace::kEndInnermost ? 0 : 1;
    if (code >= trace::kFirstLabel) {
      const trace::Label& label = chunk.labels[code - trace::kFirstLabel];
      words = leading_words(label.shape) + label.arg_count;
    }
    out.number(code).number(chunk.deltas[at]).number(words);
    for (; words > 0; --words, ++word)
      out.number(uint64_t{columns[3][word]} << 32 | columns[2][word]);
  }
  return std::string(out.bytes());
}

void write_sealed(std::string_view input, const fs::path& path, std::string& cache) {
  std::string part(take_piece(input, trace::kChunkMagic));
  uint64_t offset = 0;
  for (uint32_t sequence = 0; !input.empty();) {
    const std::string_view piece = take_piece(input, trace::kChunkMagic);
    ChunkHeader header;
    std::memcpy(&header, piece.data(), std::min(piece.size(), sizeof header));
    if (piece.size() < sizeof header || (header.flags & kStaysUnsealed) != 0) {
      part += piece;
      continue;
    }
    std::string payload(piece.substr(sizeof header));
    if (header.kind == kCache) {
      cache = payload;
      continue;
    }
    if (header.kind == ChunkKind::kPart) {
      write_file(trace::part_path(path, offset), part);
      create_directories(trace::parts_folder(path));
      // The old length is that of the gap, which may also be an overlap.
      offset += std::exchange(part, "").size() +
                static_cast<uint64_t>(static_cast<int8_t>(header.payload_bytes));
    }
    if ((header.flags & kIsInRows) != 0) payload = columns_of(payload, header);
    header.sequence = sequence++;
    header.payload_bytes = static_cast<uint32_t>(payload.size());
    header.payload_checksum = trace::checksum(payload);
    header.header_checksum = trace::header_checksum(header);
    part.append(trace::bytes_of(header)).append(payload);
  }
  write_file(trace::part_path(path, offset), part);
}

// A first opening tells what a cache of this very trace would hold.
void write_cache(const fs::path& folder, std::string_view changes) {
  struct Listener : trace::Readers {
    explicit Listener(std::string& into) : heard(into) {}
    std::string from_first(std::string bytes) override { return heard = std::move(bytes); }
    std::string& heard;
  };
  std::string sound;
  const trace::Trace first(trace::list_streams(folder), Listener(sound));
  if (sound.empty()) return;
  PayloadReader in(sound);
  const uint64_t key = in.number();
  in.number();
  std::string content(in.text());
  content.replace(0, changes.size(), changes);
  write_file(trace::side_file(folder, "offsets"),
             PayloadWriter().number(key).number(trace::checksum(content)).text(content).bytes());
}

void choose_part(uint8_t choice, trace::Trace& trace) {
  const uint64_t third = (trace.end_ns - trace.start_ns) / 3;
  trace::Filter filter;
  if ((choice & 1) != 0) filter.window.from_ns = trace.start_ns + third;
  if ((choice & 2) != 0) filter.window.to_ns = trace.start_ns + 2 * third + 1;
  if ((choice & 4) != 0) filter.excluded = {"*a*"};
  if ((choice & 8) != 0) filter.threads = {"*[02468]"};
  if ((choice & 16) != 0) trace.events_per_share = 1;
  trace.set_filter(filter);
}

std::string as_input(const fs::path& folder, bool in_rows) {
  std::string input;
  for (const fs::path& path : trace::list_streams(folder)) {
    input += contents_of(path).substr(0, sizeof kStreamHeader);
    for (trace::ChunkScanner scanner(path); scanner.next();) {
      ChunkHeader header = scanner.header();
      std::string payload(scanner.payload());
      if (in_rows && header.kind == ChunkKind::kEvents) {
        payload = rows_of(payload, header);
        header.flags |= kIsInRows;
      }
      input.append(trace::bytes_of(header)).append(payload);
    }
  }
  return input;
}

}  // namespace

void parse_trace(std::string_view input) {
  constexpr int kMostStreams = 8;
  const uint8_t reading = take_byte(input);
  const uint8_t choice = take_byte(input);
  const fs::path folder = fresh_folder("trace");
  std::string cache;
  for (int number = 0; number < kMostStreams && !input.empty(); ++number)
    write_sealed(take_piece(input, kStreamMagic), folder / fmt::format("{}.stream", number), cache);

  std::optional<trace::Trace> trace;
  try {
    if (!cache.empty()) write_cache(folder, cache);
    trace.emplace(folder);
  } catch (const Error&) {
    return;
  }
  choose_part(choice, *trace);
  read_as(reading, *trace);
}

Seeds trace_seeds() {
  std::vector<fs::path> folders = files_in(FURROW_TESTS_DIR "/traces");
  write_sample_job(folders.emplace_back(fresh_folder("job")), 2);
  Seeds seeds;
  for (const fs::path& folder : folders) {
    seeds.push_back(std::string(2, '\0') + as_input(folder, false));
    const std::string rows = as_input(folder, true);
    for (char reading = 0; reading < kReadings; ++reading) {
      for (const char choice : {'\0', static_cast<char>(16 + reading)})
        seeds.push_back(std::string{reading, choice} + rows);
    }
  }
  ChunkHeader cache;
  std::ranges::copy(trace::kChunkMagic, cache.magic.begin());
  PayloadWriter offsets;
  offsets.number(std::bit_cast<uint64_t>(2.0)).number(0);
  for (const double value : {100.0, 5.0, 7.0}) offsets.number(std::bit_cast<uint64_t>(value));
  seeds.push_back(
      "\4\20" +
      as_input(folders.back(), true).append(trace::bytes_of(cache)).append(offsets.bytes()));
  return seeds;
}

}  // namespace furrow::fuzz
