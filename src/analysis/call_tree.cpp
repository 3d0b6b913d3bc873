#include "analysis/call_tree.h"

#include <cereal/types/array.hpp>
#include <numeric>

#include "analysis/samples_in_ranges.h"
#include "analysis/serialize.h"
#include "base/lists.h"

namespace furrow::analysis {

using trace::ThreadState;

StateTimes& StateTimes::operator+=(const StateTimes& other) {
  std::ranges::transform(ns, other.ns, ns.begin(), std::plus());
  return *this;
}

uint64_t StateTimes::cpu_ns() const {
  return (*this)[ThreadState::kRunning] + (*this)[ThreadState::kSpinning];
}
uint64_t StateTimes::blocked_ns() const {
  return all_ns() - cpu_ns() - (*this)[ThreadState::kReady];
}
uint64_t StateTimes::all_ns() const { return std::reduce(ns.begin(), ns.end()); }

StateTimes StateTimes::only_blocked() const {
  StateTimes times = *this;
  std::fill_n(times.ns.begin(), index_of(ThreadState::kOther), 0);
  return times;
}

StateTimes StateTimes::without_blocked() const {
  StateTimes times;
  std::copy_n(ns.begin(), index_of(ThreadState::kOther), times.ns.begin());
  return times;
}

Function Function::at(const trace::Place& place) {
  return {place.function.empty()
              ? trace::Place{.module = place.module, .offset = place.offset}.source()
              : place.function,
          place.module, place.language, place.layer};
}

CallTree::NodeId CallTree::Grafter::node_of(trace::CallStackId stack) {
  std::vector<std::pair<trace::CallStackId, const trace::Place*>> missing;
  while (!nodes_.contains(stack)) {
    const trace::CallStacks::Top top = stacks_.top_of(stack);
    missing.emplace_back(std::exchange(stack, top.callers), top.place);
  }
  NodeId node = nodes_[stack];
  for (auto each = missing.rbegin(); each != missing.rend(); ++each) {
    const auto [place, is_new] = places_.try_emplace(each->second);
    if (is_new) place->second = tree_.number_of(*each->second);
    nodes_[each->first] = node = tree_.child_of(node, place->second);
  }
  return node;
}

uint32_t CallTree::number_of(const trace::Place& place) {
  const auto [entry, is_new] = place_numbers_.try_emplace(place, places.size());
  if (is_new) places.push_back(place);
  return entry->second;
}

CallTree::NodeId CallTree::child_of(NodeId parent, uint32_t place) {
  const auto [entry, is_new] = children_.try_emplace(uint64_t{parent} << 32 | place, nodes.size());
  if (is_new) nodes.push_back({parent, place});
  return entry->second;
}

std::vector<CallTree::NodeId> CallTree::merge(const CallTree& other) {
  return merge(other.nodes, list_of<uint32_t>(other.places, [this](const auto& each) {
                 return number_of(each);
               }));
}

CallTree CallTree::relabelled(
    const std::function<trace::Place(const trace::Place&)>& replace) const {
  CallTree tree;
  tree.merge(nodes, list_of<uint32_t>(
                        places, [&](const auto& each) { return tree.number_of(replace(each)); }));
  return tree;
}

std::vector<CallTree::NodeId> CallTree::merge(const std::vector<Node>& theirs,
                                              const std::vector<uint32_t>& numbers) {
  std::vector<NodeId> ours;
  ours.reserve(theirs.size());
  for (const Node& node : theirs) {
    ours.push_back(ours.empty() ? kRoot : child_of(ours[node.parent], numbers[node.place]));
    nodes[ours.back()].self += node.self;
  }
  return ours;
}

std::vector<StateTimes> CallTree::totals() const {
  auto totals = list_of<StateTimes>(nodes, &Node::self);
  for (size_t node = nodes.size(); --node != kRoot;) totals[nodes[node].parent] += totals[node];
  return totals;
}

std::vector<CallTree::NodeId> CallTree::innermost(bool (*test)(const trace::Place&)) const {
  std::vector<NodeId> found(nodes.size(), kRoot);
  for (NodeId node = 1; node < nodes.size(); ++node)
    found[node] = test(place_of(node)) ? node : found[nodes[node].parent];
  return found;
}

std::vector<CallTree::NodeId> CallTree::owners() const {
  std::vector<NodeId> owners =
      innermost([](const trace::Place& place) { return place.layer == trace::Layer::kProgram; });
  for (NodeId node = 1; node < nodes.size(); ++node) {
    if (owners[node] == kRoot) owners[node] = node;
  }
  return owners;
}

void CallTree::walk(const std::function<void(NodeId)>& enter,
                    const std::function<void(NodeId)>& leave) const {
  std::vector<NodeId> first_child(nodes.size());
  std::vector<NodeId> sibling(nodes.size());
  for (NodeId node = 1; node < nodes.size(); ++node)
    sibling[node] = std::exchange(first_child[nodes[node].parent], node);
  for (NodeId node = first_child[kRoot]; node != kRoot;) {
    enter(node);
    NodeId next = first_child[node];
    for (; next == kRoot && node != kRoot; node = nodes[node].parent) {
      leave(node);
      next = sibling[node];
    }
    node = next;
  }
}

std::vector<FunctionTimes> functions_of(const CallTree& tree) {
  struct Tally {
    StateTimes self;
    StateTimes total;
    uint32_t open = 0;  // on the path from the root
  };
  std::map<Function, Tally> tallies;
  const auto of_place = list_of<Tally*>(
      tree.places, [&](const trace::Place& place) { return &tallies[Function::at(place)]; });
  const std::vector<StateTimes> totals = tree.totals();
  tree.walk(
      [&](CallTree::NodeId node) {
        Tally& tally = *of_place[tree.nodes[node].place];
        tally.self += tree.nodes[node].self;
        if (tally.open++ == 0) tally.total += totals[node];
      },
      [&](CallTree::NodeId node) { --of_place[tree.nodes[node].place]->open; });

  std::vector<FunctionTimes> functions;
  for (const auto& [function, tally] : tallies) {
    if (tally.total.all_ns() != 0) functions.push_back({function, tally.self, tally.total});
  }
  return functions;
}

void graft_samples(const trace::Trace& trace, CallTree& tree,
                   const std::function<void(const trace::Sample&, CallTree::NodeId)>& take,
                   const std::vector<std::string>& inside) {
  std::optional<trace::CallStacks> stacks;
  std::optional<CallTree::Grafter> grafter;
  const trace::Stream* loaded = nullptr;  // a stream's processes follow one another
  for (const trace::Process& process : trace.sampled_processes) {
    if (!trace.is_ours(process) || !process.has_thread_in(trace.filter)) continue;
    const trace::Stream& stream = trace.streams[process.stream];
    if (std::exchange(loaded, &stream) != &stream) grafter.emplace(tree, stacks.emplace(stream));
    const auto graft = [&](const trace::Sample& sample) {
      take(sample, grafter->node_of(sample.stack));
    };
    inside.empty() ? read_samples(trace, process, graft)
                   : read_samples_inside(trace, process, inside, graft);
  }
}

CallTree call_tree_of(const trace::Trace& trace) {
  CallTree tree;
  graft_samples(trace, tree, [&](const trace::Sample& sample, CallTree::NodeId node) {
    tree.add(node, sample);
  });
  return tree;
}

void reduce(cluster::RankGroup& readers, const trace::Trace& trace, CallTree& tree) {
  reduce(readers, trace, nullptr, tree, [&](const CallTree& later) { tree.merge(later); });
}

}  // namespace furrow::analysis
