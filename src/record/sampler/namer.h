#pragma once

#include <condition_variable>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "record/sampler/raw_batch.h"
#include "record/symbols/module_symbols.h"

namespace furrow::sampler {

// Names the frames of batches, and leaves them for the collector. It has a thread of its own, since
// reading a large library's debug information takes longer than the rings last.
class Namer {
 public:
  explicit Namer(std::filesystem::path session) : session_(std::move(session)) {}
  Namer(const Namer&) = delete;
  Namer& operator=(const Namer&) = delete;
  ~Namer() { finish(); }

  [[nodiscard]] bool is_busy();
  // Waits until it is not busy.
  void take(RawBatch batch);
  void finish();

 private:
  void work();
  collector::SampleBatch name(RawBatch& raw);
  const symbols::Code& code_of(const RawFrame& frame);
  void hand_over(collector::SampleBatch batch);

  std::filesystem::path session_;
  std::unordered_map<const unwind::Module*, symbols::ModuleSymbols> modules_;
  uint64_t batches_ = 0;
  uint64_t unwritten_samples_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<RawBatch> waiting_;
  bool is_ending_ = false;
  std::thread thread_;
};

}  // namespace furrow::sampler
