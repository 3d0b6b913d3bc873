// Sampled stacks, of any number of streams, as one tree with times.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "trace/cluster/rank_group.h"
#include "trace/read/call_stacks.h"
#include "trace/read/samples.h"

namespace furrow::analysis {

// Time by the state that threads were in.
struct StateTimes {
  uint64_t& operator[](trace::ThreadState state) { return ns[index_of(state)]; }
  uint64_t operator[](trace::ThreadState state) const { return ns[index_of(state)]; }
  StateTimes& operator+=(const StateTimes& other);
  bool operator==(const StateTimes&) const = default;
  void serialize(auto& archive) { archive(ns); }

  [[nodiscard]] uint64_t cpu_ns() const;  // running or spinning
  [[nodiscard]] uint64_t blocked_ns() const;
  [[nodiscard]] uint64_t all_ns() const;
  [[nodiscard]] StateTimes only_blocked() const;
  [[nodiscard]] StateTimes without_blocked() const;

  std::array<uint64_t, trace::kThreadStates.size()> ns{};
};

// All places in one function have the same. A function with no name is told by its start.
struct Function {
  static Function at(const trace::Place& place);
  // The layer is left out, since that of a Python package depends on who has called it.
  auto operator<=>(const Function& other) const {
    return std::tie(name, module, language) <=> std::tie(other.name, other.module, other.language);
  }
  bool operator==(const Function& other) const { return std::is_eq(*this <=> other); }
  void serialize(auto& archive) { archive(name, module, language, layer); }

  std::string name;  // "solve", or "a.so+0x1a20"
  std::string module;
  trace::Language language{};
  trace::Layer layer{};
};

// The frame that is shown for time whose stack is empty.
inline trace::Place unknown_place() {
  return {.function = "[unknown]", .layer = trace::Layer::kMarker};
}

// With a smaller share of stacks that reach their thread's start, answers say so.
inline constexpr double kEnoughWholeStacks = 0.9;

class CallTree {
 public:
  using NodeId = uint32_t;
  static constexpr NodeId kRoot = 0;  // the empty stack, which has no place

  struct Node {
    void serialize(auto& archive) { archive(parent, place, self); }

    NodeId parent = kRoot;  // lower than its own number
    uint32_t place = 0;     // in `places`
    StateTimes self{};
  };

  // Finds the nodes of one stream's stacks, and makes those that are new.
  class Grafter {
   public:
    Grafter(CallTree& tree, const trace::CallStacks& stacks) : tree_(tree), stacks_(stacks) {}
    NodeId node_of(trace::CallStackId stack);

   private:
    CallTree& tree_;
    const trace::CallStacks& stacks_;
    std::unordered_map<trace::CallStackId, NodeId> nodes_{{trace::CallStackId{}, kRoot}};
    std::unordered_map<const trace::Place*, uint32_t> places_;
  };

  void add(NodeId node, const trace::Sample& sample) {
    nodes[node].self[sample.state] += sample.weight_ns;
  }
  // Returns the node here of each of the other's.
  std::vector<NodeId> merge(const CallTree& other);

  [[nodiscard]] const trace::Place& place_of(NodeId node) const {
    return places[nodes[node].place];
  }
  // For each node, its own time and that of all below it.
  [[nodiscard]] std::vector<StateTimes> totals() const;
  // For each node, the innermost of it and its callers whose place passes the test, or else kRoot.
  [[nodiscard]] std::vector<NodeId> innermost(bool (*test)(const trace::Place&)) const;
  // For each node, the innermost frame of its stack that is the program's, or else itself.
  [[nodiscard]] std::vector<NodeId> owners() const;
  // The same time, with each place replaced. Nodes whose paths have become equal are one.
  [[nodiscard]] CallTree relabelled(
      const std::function<trace::Place(const trace::Place&)>& replace) const;

  // Depth first, without the root, and with no recursion: a stack may have any depth.
  void walk(const std::function<void(NodeId)>& enter,
            const std::function<void(NodeId)>& leave) const;

  // One that has been loaded is fit only to be merged into another.
  void serialize(auto& archive) { archive(places, nodes); }

  std::vector<trace::Place> places;
  std::vector<Node> nodes{1};

 private:
  uint32_t number_of(const trace::Place& place);
  NodeId child_of(NodeId parent, uint32_t place);
  // `numbers` has the number here of each of their places.
  std::vector<NodeId> merge(const std::vector<Node>& theirs, const std::vector<uint32_t>& numbers);

  std::map<trace::Place, uint32_t> place_numbers_;
  std::unordered_map<uint64_t, NodeId> children_;
};

// A function that is inside itself counts once in its total.
struct FunctionTimes {
  Function function;
  StateTimes self;
  StateTimes total;
};

// In the order of Function.
std::vector<FunctionTimes> functions_of(const CallTree& tree);

// Calls `take` with each sample of this reader's streams that the filter keeps, and its node in
// `tree`, process by process. It adds no time to the tree. With patterns `inside`, it gives only
// the samples in ranges that match.
void graft_samples(const trace::Trace& trace, CallTree& tree,
                   const std::function<void(const trace::Sample&, CallTree::NodeId)>& take,
                   const std::vector<std::string>& inside = {});

// Of all those samples.
CallTree call_tree_of(const trace::Trace& trace);
// All readers call this. The first ends with everyone's tree.
void reduce(cluster::RankGroup& readers, const trace::Trace& trace, CallTree& tree);

}  // namespace furrow::analysis
