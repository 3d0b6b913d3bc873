// A run's samples, and the names under which those of two sides are compared.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "analysis/call_tree.h"
#include "analysis/diff/profile.h"

namespace furrow::analysis::diff {

struct SampledRun {
  CallTree active;
  CallTree idle;             // the waits of idle threads
  CallTree blocked_samples;  // of `active`; its times are counts
  uint64_t period_ns = 0;
  std::set<std::string> programs;  // the names of its processes
  trace::Filter filter;
};

// Null if the filter keeps no sample.
std::shared_ptr<const SampledRun> sampled_run_of(const trace::Trace& trace);

// Of the runs that have any.
std::vector<const SampledRun*> samples_of(const Profile& side);

// An offset says nothing in another build, so a module's functions with no name become one. So do
// all its functions, if it has been stripped on one side only.
class Pairing {
 public:
  Pairing(const Profile& before, const Profile& after);

  trace::Place operator()(const trace::Place& place) const;
  static bool is_pool(const Function& function);

 private:
  [[nodiscard]] const std::string& module_of(const std::string& name) const;

  std::pair<std::string, std::string> renamed_;  // the program, as in `./old` and `./new`
  std::set<std::string> stripped_once_;
};

}  // namespace furrow::analysis::diff
