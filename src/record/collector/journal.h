// The journal lets another collector go on where this one was killed, with no event lost or
// doubled. It is a write-ahead log, in the session's folder in shared memory. A snapshot holds the
// collector's whole state at a moment when all that it had read was in the trace, with the trace's
// length and each ring's position. From then on, the words that are read from a ring are copied to
// the journal before the ring may reuse their room. To recover, cut the trace back to that length,
// load the snapshot, and decode the journal's words again. An entry counts only once its header is
// written, which comes last and bears the snapshot's generation, so a half-written or older one
// ends the replay. Each new snapshot starts the journal afresh.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "base/file.h"
#include "common/ring/layout.h"

namespace furrow::collector {

class Journal {
 public:
  struct Entry {
    enum class Kind : uint32_t { kWords, kProcessEnd };

    Kind kind = Kind::kWords;
    uint32_t process = 0;
    uint64_t ring = 0;
    uint64_t tail = 0;  // of the ring, after the words
    Ticks time = 0;     // from which the words' times count, or of the end
  };
  using Words = std::span<const ring::Word>;

  explicit Journal(const std::filesystem::path& session);

  // Begins afresh from this state. If shared memory is short, there is no journal until next time.
  void restart(std::string_view snapshot);
  // A ring's words may lie in two pieces.
  void add(const Entry& entry, Words first = {}, Words second = {});

  // A snapshot costs by its size, so a large one is taken less often.
  [[nodiscard]] bool has_outgrown_snapshot() const {
    return bytes_ > snapshot_bytes_ || is_broken_;
  }
  [[nodiscard]] bool is_full() const { return bytes_ > most_bytes_; }

  // What an earlier collector left, if it is sound.
  std::optional<std::string> read_snapshot();
  // After that. Further entries follow those that it has read.
  void replay(const std::function<void(const Entry&, Words)>& visit);

 private:
  struct EntryHeader;
  void give_up();

  std::filesystem::path snapshot_path_;
  File file_;
  uint64_t generation_ = 0;  // tells entries from the older ones that they are written over
  uint64_t bytes_ = 0;
  uint64_t most_bytes_ = 0;
  uint64_t snapshot_bytes_ = 0;
  bool is_broken_ = true;
};

}  // namespace furrow::collector
