#include "analysis/diff/sampled_run.h"

#include <map>

#include "analysis/thread_profile.h"

namespace furrow::analysis::diff {
namespace {

constexpr std::string_view kUnnamed = "[unnamed functions]";
constexpr std::string_view kWholeModule = "[all functions]";

struct ModuleUse {
  uint64_t ns = 0;  // for which it had the innermost of the program's frames
  uint64_t unnamed_ns = 0;
};

std::map<std::string, ModuleUse> modules_of(const Profile& side) {
  std::map<std::string, ModuleUse> modules;
  for (const SampledRun* run : samples_of(side)) {
    const CallTree& tree = run->active;
    const std::vector<CallTree::NodeId> owners = tree.owners();
    for (CallTree::NodeId node = 1; node < tree.nodes.size(); ++node) {
      const trace::Place& place = tree.place_of(owners[node]);
      if (place.layer != trace::Layer::kProgram) continue;
      modules[place.module].ns += tree.nodes[node].self.all_ns();
      if (place.function.empty())
        modules[place.module].unnamed_ns += tree.nodes[node].self.all_ns();
    }
  }
  return modules;
}

// The program's module that has most time, of those that only one side has.
std::string busiest_alone(const std::map<std::string, ModuleUse>& ours,
                          const std::map<std::string, ModuleUse>& theirs, const Profile& side) {
  std::map<std::string, uint64_t> alone;
  for (const auto& [module, use] : ours) {
    if (!theirs.contains(module) && samples_of(side)[0]->programs.contains(module))
      alone[module] = use.ns;
  }
  return alone.empty() ? "" : largest_entry(alone).first;
}

}  // namespace

std::shared_ptr<const SampledRun> sampled_run_of(const trace::Trace& trace) {
  std::shared_ptr<SampledRun> run;
  profile_threads(trace, {}, [&](const ThreadProfile& profile, const trace::CallStacks& stacks) {
    if (!run) run = std::make_shared<SampledRun>();
    run->period_ns = std::max(run->period_ns, profile.thread->process->sampling.period_ns);
    run->programs.insert(profile.thread->process->name());
    profile.add_to(run->active, run->idle, stacks);
    if (profile.is_idle) return;
    CallTree::Grafter grafter(run->blocked_samples, stacks);
    for (const auto& [stack, tally] : profile.stacks) {
      if (tally.blocked_samples == 0) continue;
      const CallTree::NodeId node = grafter.node_of(stack);
      run->blocked_samples.nodes[node].self[trace::ThreadState::kOther] += tally.blocked_samples;
    }
  });
  if (run) run->filter = trace.filter;
  return run;
}

std::vector<const SampledRun*> samples_of(const Profile& side) {
  std::vector<const SampledRun*> runs;
  for (const Run& run : side.runs) {
    if (run.samples) runs.push_back(run.samples.get());
  }
  return runs;
}

Pairing::Pairing(const Profile& before, const Profile& after) {
  const std::map<std::string, ModuleUse> earlier = modules_of(before);
  const std::map<std::string, ModuleUse> later = modules_of(after);
  renamed_ = {busiest_alone(earlier, later, before), busiest_alone(later, earlier, after)};
  if (renamed_.first.empty() || renamed_.second.empty()) renamed_ = {};
  const auto lost_names = [](const ModuleUse& one, const ModuleUse& other) {
    return one.unnamed_ns > one.ns / 2 && other.unnamed_ns <= other.ns / 20;
  };
  for (const auto& [module, use] : earlier) {
    const auto other = later.find(module_of(module));
    if (other != later.end() && (lost_names(use, other->second) || lost_names(other->second, use)))
      stripped_once_.insert(other->first);
  }
}

const std::string& Pairing::module_of(const std::string& name) const {
  return name == renamed_.first ? renamed_.second : name;
}

trace::Place Pairing::operator()(const trace::Place& place) const {
  trace::Place paired{place.function, "",         0, module_of(place.module), 0,
                      place.language, place.layer};
  if (place.function.empty()) paired.function = kUnnamed;
  if (stripped_once_.contains(paired.module)) paired.function = kWholeModule;
  return paired;
}

bool Pairing::is_pool(const Function& function) {
  return function.name == kUnnamed || function.name == kWholeModule;
}

}  // namespace furrow::analysis::diff
