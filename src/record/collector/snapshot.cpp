// The part of Collector that saves its state, and takes it up again. Each class lists its own in
// `serialize`.
#include <cereal/types/array.hpp>
#include <cereal/types/bitset.hpp>
#include <cereal/types/deque.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/unordered_map.hpp>
#include <cereal/types/unordered_set.hpp>

#include "base/error.h"
#include "base/packing.h"
#include "record/collector/calibration.h"
#include "record/collector/collector.h"

namespace cereal {

template <typename Type, typename... Types>
concept OneOf = (std::same_as<Type, Types> || ...);

// These are saved as their bytes.
template <typename Archive,
          OneOf<furrow::Rank, furrow::trace::Origin, furrow::trace::TrackId,
                furrow::trace::ClockPoint, furrow::ring::MemoryRecord, furrow::ring::RunRecord>
              Plain>
void serialize(Archive& archive, Plain& plain) {
  archive(binary_data(&plain, sizeof plain));
}

}  // namespace cereal

namespace furrow::collector {

void Collector::serialize(auto& archive) {
  archive(clock_, start_, destination_, quota_, samples_, adopted_, spent_rings_, last_search_,
          hold_, switch_obeyed_, holds_, counts_, remarks_written_);
  std::vector<uint32_t> numbers;
  numbers.reserve(processes_.size());
  for (const auto& [number, process] : processes_) numbers.push_back(number);
  archive(numbers);
  for (const uint32_t number : numbers)
    processes_.try_emplace(number, trace::Origin{}, clock_, destination_)
        .first->second.keep(archive, session_.path());
  archive(destination_.builder);  // last, since loading a track takes a number from it
}

// All that has been read must be in the file.
void Collector::take_snapshot() {
  // Recovery writes again what came after it, but for the readings of clocks.
  constexpr uint64_t kOldestNs = 10'000'000'000;
  next_snapshot_ns_ = ring::monotonic_ns() + kOldestNs;
  journal_.restart(pack(*this));

  samples_.delete_taken(session_.path());
  session_.dispose_of(spent_rings_);
  for (const std::string& name : std::exchange(spent_rings_, {})) adopted_.erase(name);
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

Collector::Collector(SessionFolder& session, trace::StreamWriter& stream,
                     const std::filesystem::path& path)
    : session_(session),
      control_(session.control()),
      destination_{.stream = stream, .journal = &journal_} {
  const std::optional<std::string> snapshot = journal_.read_snapshot();
  if (!snapshot) throw Error("the collector kept no state, because shared memory was full");
  unpack(*snapshot, *this);
  const auto check_stream = [&] {
    if (stream.error() != 0)
      throw Error("the trace could not be written: {}", reason(stream.error()));
  };
  check_stream();
  quota_.move_to(path);
  stream.take_file(quota_.reopen(stream));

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
