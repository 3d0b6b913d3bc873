#pragma once

#include <filesystem>
#include <set>

#include "record/collector/destination.h"
#include "record/collector/sample_batch.h"

namespace furrow::collector {

// Writes the sampler's batches to the stream.
class SampleIntake {
 public:
  void take_new(const std::filesystem::path& session, Destination& destination);
  // After a snapshot.
  void delete_taken(const std::filesystem::path& session);
  // For a new part of the stream.
  void forget_descriptions() { described_.clear(); }

  [[nodiscard]] uint64_t sampler_ns() const { return sampler_ns_; }

  void serialize(auto& archive) { archive(taken_, deleted_, sampler_ns_, described_); }

 private:
  void write(SampleBatch& batch, Destination& destination);
  bool is_news(const auto&... description);

  uint64_t taken_ = 0;
  uint64_t deleted_ = 0;
  uint64_t sampler_ns_ = 0;
  std::set<uint64_t> described_;  // checksums
};

}  // namespace furrow::collector
