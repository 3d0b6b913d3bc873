// An input is a byte that chooses a reading, and then batches of words for two rings of a process.
// Whatever they hold, the collector must write a stream that is not damaged itself.

#include <cstring>

#include "common/model/mpi.h"
#include "fuzz/parsers.h"
#include "fuzz/readings.h"
#include "record/collector/ring_decoder.h"
#include "trace/format/folder.h"
#include "trace/read/trace.h"

namespace furrow::fuzz {
namespace {

using ring::Kind;
using ring::Word;
using namespace std::string_literals;

// Ends a batch. The next one starts with a byte of these.
constexpr std::string_view kBatchMark = "<batch>";
enum Batch : uint8_t { kInSecondRing = 1, kWhileHeld = 2, kThenFlush = 4, kAcrossTheEnd = 8 };

constexpr trace::Origin kProcess{1, 0, 1, 0};

class FedRing {
 public:
  FedRing(collector::Teams& teams, collector::Devices& devices, collector::Destination& destination)
      : decoder({memory_->header, kWords}, ring::ClockKind::kSystem, 0, kProcess, teams, devices,
                destination) {}

  void feed(std::string_view bytes, bool across_the_end) {
    const size_t count = std::min(bytes.size() / sizeof(Word), kWords);
    const uint64_t tail = across_the_end ? kWords - count / 2 : 0;
    for (size_t at = 0; at < count; ++at)
      std::memcpy(&memory_->words[(tail + at) % kWords], &bytes[at * sizeof(Word)], sizeof(Word));
    memory_->header.head = tail + count;
    // So that times count from 0, and not from what this machine's clock says.
    decoder.replay({.tail = tail}, {});
    decoder.drain();
  }

 private:
  static constexpr size_t kWords = ring::words_for(ring::kSmallestRingBytes);
  struct Memory {
    alignas(ring::kHeaderBytes) ring::Header header;
    alignas(ring::kHeaderBytes) std::array<Word, kWords> words;
  };
  std::unique_ptr<Memory> memory_ = std::make_unique<Memory>();

 public:
  collector::RingDecoder decoder;
};

void collect(std::string_view input, const std::filesystem::path& folder) {
  constexpr Ticks kEnd = Ticks{1} << 48;
  trace::StreamWriter stream(trace::create_trace(folder, false));
  stream.clock({0, 0}, {kEnd, kEnd});
  collector::Teams teams;
  collector::Destination destination{stream};
  trace::DeviceTracks tracks(destination.builder, kProcess);
  collector::Devices devices(tracks, destination);
  std::array rings = {FedRing(teams, devices, destination), FedRing(teams, devices, destination)};
  const auto flush = [&] {
    devices.tracks().flush();
    for (FedRing& each : rings) each.decoder.flush();
  };
  while (!input.empty()) {
    const uint8_t batch = take_byte(input);
    const std::string_view words = input.substr(0, input.find(kBatchMark));
    input.remove_prefix(std::min(input.size(), words.size() + kBatchMark.size()));
    destination.is_held = (batch & kWhileHeld) != 0;
    rings[batch & kInSecondRing].feed(words, (batch & kAcrossTheEnd) != 0);
    devices.settle();
    if ((batch & kThenFlush) != 0) flush();
  }
  for (FedRing& each : rings) {
    if (collector::ThreadRecord* thread = each.decoder.thread()) thread->end_finished_teamwork();
  }
  devices.finish(kEnd);
  flush();
  stream.end({}, kEnd);
}

class Records {
 public:
  explicit Records(uint8_t reading) : bytes(1, static_cast<char>(reading)) { start(kThenFlush); }

  void next_batch(uint8_t batch) {
    bytes += kBatchMark;
    start(batch);
  }
  void put(Kind kind, size_t subject, uint64_t value, const std::vector<Word>& words = {}) {
    bytes += trace::bytes_of(ring::record(ring::tag(kind, subject), value));
    for (const Word& word : words) bytes += trace::bytes_of(word);
  }
  void timed(Kind kind, size_t subject, const std::vector<Word>& words = {}) {
    put(kind, subject, now += 1000, words);
  }
  void put_padded(std::string_view text) {
    bytes.append(text).append(ring::words_for(text.size()) * sizeof(Word) - text.size(), '\0');
  }
  void define(size_t slot, Domain domain, Operation operation, std::string_view text) {
    put(Kind::kText, slot, ring::definition(stack_of(domain), operation, text.size()));
    put_padded(text);
  }
  template <typename Record>
  void device(const Record& record) {
    timed(Kind::kDevice, static_cast<size_t>(Record::kType));
    put_padded(trace::bytes_of(record));
  }

  std::string bytes;
  Ticks now = 0;

 private:
  void start(uint8_t batch) {
    bytes += static_cast<char>(batch);
    put(Kind::kThread, 0, 7 + batch);
  }
};

// Each of some rows of the table of operations, twice: the second time takes the quick path.
std::string rows_seed(size_t first_row, size_t rows) {
  Records records(static_cast<uint8_t>(first_row / rows));
  for (size_t row = first_row; row < std::min(first_row + rows, kOperationCount); ++row) {
    const OperationSpec& spec = spec_of(static_cast<Operation>(row));
    if (spec.shape == Shape::kResult || spec.op == "call" || spec.op == "described_mark") continue;
    records.define(row, spec.domain, static_cast<Operation>(row), "name\0scope\0s"s);
    for (int turn = 0; turn < 2; ++turn) {
      records.timed(Kind::kEvent, row,
                    std::vector<Word>(leading_words(spec.shape) + spec.arg_count(), 1));
      if (spec.shape == Shape::kRange) records.timed(Kind::kEnd, index_of(spec.domain));
      if (spec.shape == Shape::kSpan) records.timed(Kind::kStop, index_of(spec.domain), {1});
    }
  }
  return records.bytes;
}

std::string calls_seed() {
  Records records(4);
  records.define(0, Domain::kHip, operation("call"), "hipMalloc\0args\0a ptr,u size\0result\0s"s);
  records.define(1, Domain::kMpi, operation("described_mark"),
                 "send\0role\0"s + static_cast<char>(static_cast<int>(Role::kSend) + 1) +
                     "\1\0args\0"s + mpi::kMessageArgs);
  records.put(Kind::kSite, 2,
              ring::definition(stack_of(Domain::kOpenMp), operation("parallel"), 7));
  records.put_padded(trace::bytes_of(ring::Site{0x1000, 0, {}}));
  records.put_padded("libx.so");
  records.timed(Kind::kEvent, 2, std::vector<Word>(spec_of(operation("parallel")).arg_count(), 1));
  for (int turn = 0; turn < 2; ++turn) {
    records.timed(Kind::kEvent, 0, {1, 0x1000, 64});
    records.timed(Kind::kEvent, 1, {64, 1, 7, 0, 0});
    records.timed(Kind::kEndWith, index_of(Domain::kHip), {2});
  }
  records.put(Kind::kUnrecorded, index_of(Domain::kOpenMp), 1);
  records.timed(Kind::kEnd, index_of(Domain::kOpenMp));
  records.timed(Kind::kWaited, 0, {records.now});
  records.put(Kind::kEndAt, index_of(Domain::kOpenMp), 0, {records.now});
  records.next_batch(kInSecondRing | kAcrossTheEnd);
  records.put(Kind::kThreadName, 2, 4);
  records.put_padded("main");
  return records.bytes;
}

std::string devices_seed() {
  Records records(4);
  records.define(0, Domain::kRoctx, operation("roctxRangePushA"), "_Z4axpyPfi.kd");
  records.timed(Kind::kEvent, 0);
  records.device(ring::DescriptionRecord{0, 0, 0xa9, {"gpu"}});
  records.device(ring::StreamRecord{0, 1, 0x50});
  const ring::KernelRecord kernel{{1, 1, 1, 0x50, 0, 0}, 1, 9, {8, 1, 1}, {2, 1, 1}, 0, 0};
  const ring::CopyRecord copy{{2, 2, 0, 0, 0, 0}, 4096, kHost, 0};
  records.device(kernel);
  records.device(copy);
  records.device(ring::MemoryRecord{records.now, 0x1000, 64, 3, 0, 0, 0});
  records.device(ring::MemoryRecord{records.now, 0x1000, 0, 4, 0, 0, 1});
  records.device(ring::CauseRecord{1, 5, 1});
  records.next_batch(kInSecondRing);
  records.define(0, Domain::kRoctx, operation("roctxRangePushA"), "reported");
  records.device(ring::CompletionRecord{1, 4000, 6000});
  records.device(ring::WithdrawalRecord{2});
  records.device(ring::KernelReportRecord{kernel, {9000, 9500, 1}});
  records.device(ring::CopyReportRecord{copy, {9000, 0, 1}});
  records.device(ring::ClosingRecord{records.now});
  return records.bytes;
}

}  // namespace

void parse_ring(std::string_view input) {
  const uint8_t reading = take_byte(input);
  const std::filesystem::path folder = fresh_folder("trace");
  collect(input, folder);
  trace::Trace trace(folder);
  read_as(reading, trace);
  require(!trace.has(Notice::kStreamDamaged));
}

Seeds ring_seeds() {
  constexpr size_t kRowsOfSeed = 6;
  Seeds seeds = {calls_seed(), devices_seed()};
  for (size_t row = 0; row < kOperationCount; row += kRowsOfSeed)
    seeds.push_back(rows_seed(row, kRowsOfSeed));
  // A seed that is refused half way would leave the rest of its records unfuzzed.
  for (const std::string& seed : seeds) {
    const std::filesystem::path folder = fresh_folder("trace");
    collect(seed.substr(1), folder);
    require(trace::Trace(folder).is_complete());
  }
  return seeds;
}

}  // namespace furrow::fuzz
