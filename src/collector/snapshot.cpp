// The part of Collector that saves its state, and takes it up again. Each class lists its own in
// `serialize`.
#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/bitset.hpp>
#include <cereal/types/deque.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/unordered_map.hpp>
#include <cereal/types/unordered_set.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "base/error.h"
#include "collector/calibration.h"
#include "collector/collector.h"

namespace cereal {

template <typename Type, typename... Types>
concept OneOf = (std::same_as<Type, Types> || ...);

// These are saved as their bytes.
template <typename Archive,
          OneOf<furrow::Rank, furrow::trace::Origin, furrow::trace::TrackId,
                furrow::trace::ClockPoint, furrow::ring::DescriptionRecord,
                furrow::ring::MemoryRecord, furrow::ring::LaunchRecord, furrow::ring::RunRecord>
              Plain>
void serialize(Archive& archive, Plain& plain) {
  archive(binary_data(&plain, sizeof plain));
}

}  // namespace cereal

namespace furrow::collector {

void Collector::serialize(auto& archive) {
  archive(clock_, start_, destination_, allowance_, adopted_, spent_rings_, last_search_, hold_,
          switch_obeyed_, holds_, counts_, remarks_written_);
  std::vector<uint32_t> numbers;
  numbers.reserve(processes_.size());
  for (const auto& [number, process] : processes_) numbers.push_back(number);
  archive(numbers);
  for (const uint32_t number : numbers)
    processes_.try_emplace(number, trace::Origin{}, clock_, destination_)
        .first->second.keep(archive, session_.path());
}

// All that has been read must be in the file.
void Collector::take_snapshot() {
  // Recovery writes again what came after it, but for the readings of clocks.
  constexpr uint64_t kOldestNs = 10'000'000'000;
  next_snapshot_ns_ = ring::monotonic_ns() + kOldestNs;
  std::ostringstream bytes;
  cereal::BinaryOutputArchive archive(bytes);
  serialize(archive);
  journal_.restart(bytes.view());

  spares_.dispose_of(spent_rings_, session_);
  for (const std::string& name : std::exchange(spent_rings_, {})) adopted_.erase(name);
}

void Collector::load(const std::string& snapshot) {
  std::istringstream bytes(snapshot);
  cereal::BinaryInputArchive archive(bytes);
  serialize(archive);
}

void Collector::replay_journal() {
  journal_.replay([this](const Journal::Entry& entry, Journal::Words words) {
    const auto process = processes_.find(entry.process);
    if (process == processes_.end()) {
      destination_.stream.notice(Notice::kRingUnreadable, 1, "its owner is not known");
    } else if (entry.kind == Journal::Entry::Kind::kProcessEnd) {
      retire(entry.process, entry.time);
    } else {
      process->second.replay(entry, words);
    }
  });
}

Collector::Collector(const SessionFolder& session, trace::StreamWriter& stream,
                     const std::filesystem::path& path)
    : session_(session),
      control_(session.control()),
      destination_{.stream = stream, .journal = &journal_} {
  const std::optional<std::string> snapshot = journal_.read_snapshot();
  if (!snapshot) throw Error("the collector kept no state, because shared memory was full");
  load(*snapshot);
  const auto check_stream = [&] {
    if (stream.error() != 0)
      throw Error("the trace could not be written: {}", reason(stream.error()));
  };
  check_stream();
  allowance_.move_to(path);
  stream.take_file(allowance_.reopen(stream));

  destination_.latest_point = calibrate(clock_);
  const Ticks searched = last_search_;
  adopt_all_rings();
  last_search_ = searched;
  replay_journal();
  flush();
  check_stream();  // while the journal still has these events
  take_snapshot();
  publish_hold();
}

}  // namespace furrow::collector
