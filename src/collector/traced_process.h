#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <vector>

#include "base/file.h"
#include "collector/ring_decoder.h"

namespace furrow::collector {

// Writes the growth of a set of counters in shared memory to the trace.
class CountReporter {
 public:
  void report(const ring::NoticeCounts& counts, trace::StreamWriter& stream);

 private:
  std::array<uint64_t, kNotices.size()> reported_{};
};

// A ring's file, mapped. Throws an Error if it is not one.
struct RingFile {
  explicit RingFile(const std::filesystem::path& path);
  [[nodiscard]] ring::Header& header() const { return *static_cast<ring::Header*>(mapping.data()); }

  std::filesystem::path path;
  File file;
  Mapping mapping;
};

// One process image of the traced program, and its rings.
class TracedProcess {
 public:
  TracedProcess(const ring::Owner& owner, ring::ClockKind clock, Ticks not_before,
                Destination& destination);

  void add_ring(std::unique_ptr<RingFile> file, Ticks since);

  // False from the moment that it exits, is killed or calls exec.
  [[nodiscard]] bool is_running() const { return witness_.is_locked_elsewhere(); }

  void drain();
  void flush();
  [[nodiscard]] size_t buffer_bytes() const;

  // Reads the rest, and removes the rings.
  void finish(Ticks time);

 private:
  struct Ring {
    std::unique_ptr<RingFile> file;
    std::unique_ptr<RingDecoder> decoder;
    CountReporter counts;
  };

  void look_for_rank();

  trace::Origin origin_;
  Ticks since_;
  bool has_rank_;
  ring::ClockKind clock_;
  Destination& destination_;
  Teams teams_;
  Devices devices_;
  File witness_;  // its first ring
  std::vector<Ring> rings_;
};

}  // namespace furrow::collector
