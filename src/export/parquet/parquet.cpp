#include "export/parquet/parquet.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "base/error.h"
#include "export/event_rows.h"
#include "export/parquet/batch.h"
#include "export/parquet/encoder_process.h"
#include "export/staged.h"

namespace furrow::exporting {
namespace columns {
namespace {

namespace fs = std::filesystem;

// Gathers rows, and sends them to the encoder.
class Batches {
 public:
  static constexpr std::string_view kQuote = "\"";

  explicit Batches(EncoderProcess& encoder) : encoder_(encoder) {}

  // The bytes of a place among the batch's sources.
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

  void finish() {
    if (batch_.rows() != 0) send();
    send();
    encoder_.finish();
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
  std::unordered_map<std::string, uint32_t> places_;
};

// A batch ends only between chunks, where the places that `fixed` gave are forgotten.
class BatchedRows : public EventRows<Batches> {
 public:
  explicit BatchedRows(Batches& batches) : EventRows(batches), batches_(batches) {}

  void next_chunk(const trace::Thread& thread) {
    EventRows::next_chunk(thread);
    batches_.make_room_for(thread);
  }

  // Those that never stopped come last, from any rank.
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

}  // namespace
}  // namespace columns

std::string parquet_library() {
  return columns::EncoderProcess("--version", "Apache Arrow does not start").finish();
}

void write_parquet(trace::Trace& trace, const std::filesystem::path& destination,
                   const trace::Progress& progress) {
  Staged staged(destination, trace, columns::is_export);
  columns::EncoderProcess encoder(absolute(staged.path()), "cannot write " + destination.string());
  columns::Batches batches(encoder);
  columns::BatchedRows rows(batches);
  trace::replay(trace, rows, progress, trace::ShareReader::Order::kByRank);
  batches.finish();
  staged.commit();
}

}  // namespace furrow::exporting
