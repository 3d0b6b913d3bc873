// Why threads that could run had no CPU.
#pragma once

#include "analysis/diagnose/samples/cast.h"
#include "analysis/diagnose/samples/slices.h"

namespace furrow::analysis {

// How many ranks are allowed just the same CPUs, by host and CPUs. Each may have its own stream.
using RanksByCpus = std::map<std::pair<std::string, std::string>, uint64_t>;
RanksByCpus count_ranks_by_cpus(const trace::Trace& trace);

// Of one stream. It must be shown all samples before it is asked about any.
class Shortages {
 public:
  Shortages(const trace::Stream& stream, const Cast& cast, const Slices& slices,
            const RanksByCpus& ranks);

  void note(const trace::Sample& sample);
  // The account for the time that a thread was ready in a slice.
  CpuHoldup& holdup_for(const trace::Thread& thread, size_t slice, SampleAccount& account) const;

 private:
  // The threads that are allowed the same CPUs.
  struct Crowd {
    std::string cpus;
    uint64_t size = 0;
    uint64_t ranks = 0;
    double scale = 1;                   // from the ranks of this stream to all
    std::vector<uint64_t> wanted_ns{};  // by slice, as is the next
    std::vector<uint64_t> ready_ns{};
  };

  const Slices& slices_;
  std::map<std::string, Crowd> crowds_;
  std::unordered_map<const trace::Thread*, Crowd*> crowd_of_;
  uint64_t ready_ns_ = 0;
};

}  // namespace furrow::analysis
