// The sampler hands its work to the collector as numbered files in the session's folder. Each
// stands alone, and stays until a snapshot does without it, so no kill loses or doubles one.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/model/notices.h"
#include "trace/format/place.h"
#include "trace/format/sample.h"

namespace furrow::collector {

// Times are nanoseconds of CLOCK_MONOTONIC, and stacks count from 1 in `stacks`.
struct SampleBatch {
  struct Stack {
    void serialize(auto& archive) { archive(callers, frame); }

    uint32_t callers = 0;
    uint32_t frame = 0;  // in `frames`
  };

  struct Thread {
    void serialize(auto& archive) { archive(number, tid, name, cpus); }

    uint32_t number = 0;
    uint32_t tid = 0;
    std::string name{};
    std::string cpus{};
  };

  struct Process {
    void serialize(auto& archive) {
      archive(number, pid, command, start_ns, sampling, threads, samples);
    }

    uint32_t number = 0;
    uint32_t pid = 0;
    std::vector<std::string> command{};
    uint64_t start_ns = 0;
    trace::Sampling sampling{};
    std::vector<Thread> threads{};  // that have samples here
    std::vector<trace::StoredSample> samples{};
  };

  struct Remark {
    void serialize(auto& archive) { archive(notice, count, detail); }

    Notice notice{};
    uint64_t count = 1;
    std::string detail{};
  };

  static std::filesystem::path path(const std::filesystem::path& session, uint64_t number) {
    return session / ("samples." + std::to_string(number));
  }

  void serialize(auto& archive) { archive(frames, stacks, processes, remarks, sampler_ns); }

  std::vector<trace::Place> frames;
  std::vector<Stack> stacks;
  std::vector<Process> processes;
  std::vector<Remark> remarks;
  uint64_t sampler_ns = 0;  // its CPU time so far
};

}  // namespace furrow::collector
