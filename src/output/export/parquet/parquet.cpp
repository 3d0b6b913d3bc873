#include <algorithm>
#include <cstring>
#include <set>
#include <unordered_map>

#include "base/error.h"
#include "output/export/event_rows.h"
#include "output/export/formats.h"
#include "output/export/in_parts.h"
#include "output/export/parquet/batch.h"
#include "output/export/parquet/encoder_process.h"
#include "output/staged.h"

namespace furrow::output {
namespace columns {
namespace {

namespace fs = std::filesystem;

// Gathers rows, and sends them to the encoder.
class Batches {
 public:
  static constexpr std::string_view kQuote = "\"";

  explicit Batches(EncoderProcess& encoder) : encoder_(encoder) {}

  // The bytes of an index into the batch's sources.
  std::string fixed(const trace::Thread& thread, const trace::Label& label) {
    const std::array<std::string_view, kTextColumns.size()> texts = {
        type_of(label), label.operation->domain, label.name, label.operation->op, thread.name};
    std::string key = std::to_string(thread.index);
    for (const std::string_view text : texts) (key += '\0') += text;
    const auto [entry, is_new] =
        places_.try_emplace(std::move(key), static_cast<uint32_t>(batch_.sources.size()));
    if (is_new) add_source(thread, texts);
    return {reinterpret_cast<const char*>(&entry->second), sizeof(uint32_t)};
  }

  void write(const EventRow& row) {
    uint32_t source = 0;
    std::memcpy(&source, row.fixed.data(), sizeof source);
    if (!row.args.empty()) batch_.args += row.args;
    batch_.source.push_back(source);
    batch_.start_ns.push_back(row.event.start_ns);
    batch_.end_ns.push_back(row.ending.ns);
    batch_.self_ns.push_back(row.self_ns);
    batch_.correlation.push_back(row.event.correlation());
    batch_.depth.push_back(row.depth ? static_cast<int32_t>(*row.depth) : kAbsent);
    batch_.args_end.push_back(static_cast<int32_t>(batch_.args.size()));
    batch_.unfinished.push_back(row.ending.unfinished);
  }

  [[nodiscard]] bool is_for(const trace::Thread& thread) const {
    return rank_ == world_rank(*thread.process);
  }

  void make_room_for(const trace::Thread& thread) {
    constexpr size_t kGroupRows = 1 << 17;
    constexpr size_t kGroupText = 16 << 20;
    const bool is_full =
        batch_.rows() >= kGroupRows || batch_.args.size() + batch_.text.size() >= kGroupText;
    if (is_full || (batch_.rows() != 0 && !is_for(thread))) send();
    rank_ = world_rank(*thread.process);
  }

  // Returns whether there was any row.
  bool finish() {
    if (batch_.rows() != 0) send();
    send();
    encoder_.finish();
    return has_rows_;
  }

 private:
  void add_source(const trace::Thread& thread, std::span<const std::string_view> texts) {
    const trace::TrackId& track = thread.track;
    Source source{{static_cast<uint32_t>(batch_.text.size())},
                  thread.process->pid,
                  thread.tid,
                  track.kind == trace::TrackKind::kThread ? kAbsent : track.device,
                  track.kind == trace::TrackKind::kQueue,
                  track.queue};
    for (size_t at = 0; at < texts.size(); ++at)
      source.text_bounds[at + 1] = static_cast<uint32_t>((batch_.text += texts[at]).size());
    batch_.sources.push_back(source);
  }

  void send() {
    batch_.rank = {rank_};
    has_rows_ |= batch_.rows() != 0;
    batch_.for_each_list([&](auto& list) {
      const size_t length = list.size();
      encoder_.send(std::as_bytes(std::span(&length, 1)));
      encoder_.send(std::as_bytes(std::span(list)));
      list.clear();
    });
    places_.clear();
  }

  EncoderProcess& encoder_;
  Batch batch_;
  uint32_t rank_ = 0;
  bool has_rows_ = false;
  std::unordered_map<std::string, uint32_t> places_;
};

// A batch ends only between chunks, where the indices that `fixed` gave are forgotten.
class BatchedRows : public EventRows<Batches> {
 public:
  explicit BatchedRows(Batches& batches) : EventRows(batches), batches_(batches) {}

  void next_chunk(const trace::Thread& thread) {
    EventRows::next_chunk(thread);
    batches_.make_room_for(thread);
  }

  // Spans that never stopped come last, from any rank.
  void span(const trace::Thread& thread, const trace::Event& span, trace::Ending ending) {
    if (!batches_.is_for(thread)) next_chunk(thread);
    EventRows::span(thread, span, ending);
  }

 private:
  Batches& batches_;
};

bool is_export(const fs::path& folder) {
  return std::ranges::all_of(
      fs::recursive_directory_iterator(folder), [](const fs::directory_entry& entry) {
        const std::string name = entry.path().filename();
        return entry.is_directory() ? name.starts_with("rank=")
                                    : name.starts_with("events-") && name.ends_with(".parquet");
      });
}

fs::path folder_of_writer(const fs::path& folder, size_t writer) {
  return folder / fmt::format("writer-{}", writer);
}

std::set<fs::path> entries_of(const fs::path& folder) {
  return {fs::directory_iterator(folder), fs::directory_iterator()};
}

// A rank that several writers had gets the files of each in turn.
void move_partitions(const fs::path& from, const fs::path& to) {
  for (const fs::path& partition : entries_of(from)) {
    const fs::path target = to / partition.filename();
    if (!exists(target)) {
      rename(partition, target);
      continue;
    }
    size_t number = entries_of(target).size();
    for (const fs::path& file : entries_of(partition)) {
      rename(file, target / fmt::format("events-{:05}.parquet", number++));
    }
  }
}

}  // namespace
}  // namespace columns

std::string parquet_library() {
  return columns::EncoderProcess("--version", "Apache Arrow does not start").finish();
}

void write_parquet(cluster::RankGroup& writers, trace::Trace& trace,
                   const std::filesystem::path& destination, const trace::Progress& progress) {
  std::optional<Staged> staged;
  if (writers.is_first()) staged.emplace(destination, trace, columns::is_export);
  const std::filesystem::path folder = find_staged(writers, staged, destination);
  bool has_rows = false;
  writers.meet_after([&] {
    const std::filesystem::path own = columns::folder_of_writer(folder, writers.rank());
    create_directory(own);
    columns::EncoderProcess encoder(own, "cannot write " + destination.string());
    columns::Batches batches(encoder);
    columns::BatchedRows rows(batches);
    trace::replay(trace, rows, progress, trace::ShareReader::Order::kByRank);
    has_rows = batches.finish();
  });
  const std::vector<std::string> written = writers.all_gather(has_rows ? "rows" : "");
  if (!staged) return;
  // With no rows at all, one file stays for its schema.
  const bool is_empty = std::ranges::all_of(written, &std::string::empty);
  for (size_t writer = 0; writer < writers.size(); ++writer) {
    const std::filesystem::path theirs = columns::folder_of_writer(folder, writer);
    if (is_empty ? writer == 0 : !written[writer].empty()) columns::move_partitions(theirs, folder);
    remove_all(theirs);
  }
  staged->commit();
}

}  // namespace furrow::output
