#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "base/file.h"
#include "record/collector/ring_decoder.h"

namespace furrow::collector {

// Writes the growth of a set of counters in shared memory to the trace.
class CountReporter {
 public:
  // `is_intact`: what lies beside them shows no sign of a stray write.
  void report(const ring::NoticeCounts& counts, bool is_intact, trace::StreamWriter& stream);

  void serialize(auto& archive) { archive(reported_, is_damaged_); }

 private:
  std::array<uint64_t, kNotices.size()> reported_{};
  bool is_damaged_ = false;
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
  TracedProcess(const trace::Origin& origin, ring::ClockKind clock, Destination& destination)
      : process_(destination.builder, origin),
        clock_(clock),
        destination_(destination),
        devices_(process_.devices, destination) {}

  void introduce(const ring::Owner& owner, Ticks not_before);
  void describe_again();
  void add_ring(std::unique_ptr<RingFile> file, Ticks since);

  // False from the moment that it exits, is killed or calls exec.
  [[nodiscard]] bool is_running() const;
  [[nodiscard]] uint32_t pid() const { return process_.origin().pid; }

  void drain(const std::function<void()>& after_each_ring = {});
  void replay(const Journal::Entry& entry, Journal::Words words);
  void flush();
  [[nodiscard]] size_t buffer_bytes() const;

  // Once all has been read. Returns the names of its rings, of which only the headers and the first
  // `kept_bytes` are left.
  std::vector<std::string> finish(Ticks time, size_t kept_bytes);

  // Saves its state, or loads it and opens its rings again.
  void keep(auto& archive, const std::filesystem::path& session) {
    std::vector<std::string> names;
    names.reserve(rings_.size());
    for (const Ring& ring : rings_) names.push_back(ring.file->path.filename());
    archive(process_, teams_, devices_, names);
    for (size_t at = 0; at < names.size(); ++at) {
      if (at == rings_.size()) add_ring(std::make_unique<RingFile>(session / names[at]), 0);
      archive(*rings_[at].decoder, rings_[at].counts);
    }
  }

 private:
  struct Ring {
    std::unique_ptr<RingFile> file;
    uint64_t id;  // in the journal
    std::unique_ptr<RingDecoder> decoder;
    CountReporter counts;
  };

  void look_for_rank();

  trace::ProcessBuilder process_;
  ring::ClockKind clock_;
  Destination& destination_;
  Teams teams_;
  Devices devices_;
  // Its first ring, if there was a descriptor to spare. The process holds a lock on it while it
  // runs.
  File first_ring_;
  std::vector<Ring> rings_;
};

}  // namespace furrow::collector
