#include "analysis/summary/function_table.h"

#include <algorithm>
#include <tuple>

#include "base/lists.h"
#include "trace/format/task.h"

namespace furrow::analysis {
namespace {

using NodeId = CallTree::NodeId;
using trace::Place;
using trace::ThreadState;

bool is_python(const Place& place) { return place.language == trace::Language::kPython; }

bool is_programs(const Place& place) { return place.layer == trace::Layer::kProgram; }

// For each node, the innermost frame of the program's, or else the innermost Python frame, or else
// the function with which a runtime began its thread, or else the node itself.
std::vector<NodeId> callers_in(const CallTree& tree) {
  std::vector<NodeId> callers = tree.innermost(is_programs);
  const std::vector<NodeId> python = tree.innermost(is_python);
  std::vector<NodeId> starts(callers.size(), CallTree::kRoot);
  for (NodeId node = 1; node < callers.size(); ++node) {
    const Place& place = tree.place_of(node);
    starts[node] = starts[tree.nodes[node].parent];
    if (starts[node] == CallTree::kRoot && place.layer == trace::Layer::kRuntime &&
        !place.function.empty())
      starts[node] = node;
    for (const NodeId other : {python[node], starts[node], node}) {
      if (callers[node] == CallTree::kRoot) callers[node] = other;
    }
  }
  return callers;
}

// Replaces each owner that `lacks` something with the innermost frame that passes `test`, if any.
std::vector<NodeId> passed_up(const CallTree& tree, std::vector<NodeId> owners,
                              bool (*lacks)(const Place&), bool (*test)(const Place&)) {
  const std::vector<NodeId> others = tree.innermost(test);
  for (NodeId node = 1; node < owners.size(); ++node) {
    if (others[node] != CallTree::kRoot && lacks(tree.place_of(owners[node])))
      owners[node] = others[node];
  }
  return owners;
}

std::vector<NodeId> with_python_lines(const CallTree& tree, std::vector<NodeId> owners) {
  return passed_up(
      tree, std::move(owners), [](const Place& at) { return at.line == 0; },
      [](const Place& at) { return is_programs(at) && is_python(at); });
}

std::vector<NodeId> with_names(const CallTree& tree, std::vector<NodeId> owners) {
  return passed_up(
      tree, std::move(owners), [](const Place& at) { return at.function.empty(); },
      [](const Place& at) { return is_programs(at) && !at.function.empty(); });
}

Place without_line(const Place& place) {
  const Function function = Function::at(place);
  return {function.name, "", 0, function.module, 0, function.language, function.layer};
}

std::pair<uint64_t, uint64_t> weight_of(const StateTimes& times) {
  return {times.cpu_ns(), times.blocked_ns()};
}

// Ties are settled by the order of `rows`, so the result does not depend on the nodes' numbers.
class Tabulator {
 public:
  Tabulator(FunctionTable& table, const CallTree& active, const CallTree& idle)
      : table_(table), active_(active), idle_(idle) {}

  void fill(FunctionTable::Extras extras) {
    add_rows();
    row_of_place_ = list_of<size_t>(active_.places, [this](const Place& at) { return row_of(at); });
    if (extras.calls) add_calls();
    add_python_times();
    add_lines();
    add_waits();
    if (extras.tree) add_tree();
  }

 private:
  [[nodiscard]] size_t row_of(const Place& place) const { return rows_.at(Function::at(place)); }
  [[nodiscard]] size_t row_at(NodeId node) const {
    return node == CallTree::kRoot ? row_of(unknown_place())
                                   : row_of_place_[active_.nodes[node].place];
  }

  void add_rows() {
    std::map<Function, FunctionTable::Row> rows;
    const auto row_for = [&](const Function& function) -> FunctionTable::Row& {
      return rows.try_emplace(function, FunctionTable::Row{{}, function}).first->second;
    };
    for (const CallTree* tree : {&active_, &idle_}) {
      for (const Place& place : tree->places)
        row_for(Function::at(place)).is_inlined &= place.is_inlined;
    }
    for (const auto& [function, self, total] : functions_of(active_)) {
      row_for(function).self = self;
      row_for(function).total = total;
    }
    for (const FunctionTimes& each : functions_of(idle_)) row_for(each.function).idle = each.total;
    const StateTimes& unknown = active_.nodes[CallTree::kRoot].self;
    const StateTimes& unknown_idle = idle_.nodes[CallTree::kRoot].self;
    if (unknown != StateTimes() || unknown_idle != StateTimes()) {
      const Function function = Function::at(unknown_place());
      row_for(function) = {{unknown, unknown, unknown_idle}, function, false};
    }

    for (auto& [function, row] : rows) table_.rows.push_back(std::move(row));
    std::ranges::stable_sort(table_.rows, std::greater(), [](const FunctionTable::Row& row) {
      return std::pair(row.self.cpu_ns(), weight_of(row.total));
    });
    for (const FunctionTable::Row& row : table_.rows) rows_.emplace(row.function, rows_.size());
  }

  void add_calls() {
    struct Tally {
      StateTimes times;
      uint32_t open = 0;  // on the path from the root
    };
    std::map<std::pair<size_t, size_t>, Tally> calls;
    const std::vector<StateTimes> totals = active_.totals();
    const auto call_to = [&](NodeId node) -> Tally* {
      const NodeId caller = active_.nodes[node].parent;
      return caller == CallTree::kRoot ? nullptr : &calls[{row_at(caller), row_at(node)}];
    };
    active_.walk(
        [&](NodeId node) {
          Tally* call = call_to(node);
          if (call != nullptr && call->open++ == 0) call->times += totals[node];
        },
        [&](NodeId node) {
          if (Tally* call = call_to(node)) --call->open;
        });

    for (const auto& [ends, call] : calls) {
      table_.rows[ends.first].callees.push_back({ends.second, call.times});
      table_.rows[ends.second].callers.push_back({ends.first, call.times});
    }
    const auto weight = [](const FunctionTable::Call& call) { return weight_of(call.times); };
    for (FunctionTable::Row& row : table_.rows) {
      std::ranges::stable_sort(row.callers, std::greater(), weight);
      std::ranges::stable_sort(row.callees, std::greater(), weight);
    }
  }

  void add_python_times() {
    const std::vector<NodeId> owners = active_.innermost(is_python);
    for (NodeId node = 1; node < owners.size(); ++node) {
      if (owners[node] == CallTree::kRoot) continue;
      table_.rows[row_at(owners[node])].python_self_ns += active_.nodes[node].self.cpu_ns();
    }
  }

  void add_lines() {
    std::map<std::pair<size_t, std::string>, uint64_t> lines;
    for (NodeId node = 1; node < owners_.size(); ++node) {
      const NodeId owner = owners_[node];
      const uint64_t cpu_ns = active_.nodes[node].self.cpu_ns();
      if (cpu_ns == 0 || active_.place_of(owner).line == 0) continue;
      lines[{row_at(owner), active_.place_of(owner).source()}] += cpu_ns;
    }
    for (const auto& [at, cpu_ns] : lines) table_.lines.push_back({at.first, at.second, cpu_ns});
    std::ranges::stable_sort(table_.lines, std::greater(), &FunctionTable::Line::cpu_ns);
  }

  void add_waits() {
    const std::vector<NodeId> callers = callers_in(active_);
    const std::vector<NodeId> waiters = with_names(active_, with_python_lines(active_, callers));
    // For each node, the outermost named frame below its caller.
    std::vector<const Place*> calls(owners_.size());
    std::map<std::tuple<size_t, std::string, std::string, ThreadState>, uint64_t> waits;
    for (NodeId node = 0; node < owners_.size(); ++node) {
      const NodeId owner = waiters[node];
      if (callers[node] != node) {
        const Place& place = active_.place_of(node);
        calls[node] = calls[active_.nodes[node].parent];
        if (calls[node] == nullptr && !place.function.empty() && !task_of(place))
          calls[node] = &place;
      }
      for (size_t index = 0; index < trace::kThreadStates.size(); ++index) {
        const auto state = static_cast<ThreadState>(index);
        const uint64_t ns = active_.nodes[node].self[state];
        if (ns == 0 || (!is_blocked(state) && state != ThreadState::kSpinning)) continue;
        const bool has_line = owner != CallTree::kRoot && active_.place_of(owner).line != 0;
        waits[{row_at(owner), has_line ? active_.place_of(owner).source() : "",
               calls[node] == nullptr ? "" : calls[node]->function, state}] += ns;
      }
    }
    for (const auto& [site, ns] : waits) {
      const auto& [row, source, call, state] = site;
      table_.waits.push_back({row, source, call, state, ns});
    }
    std::ranges::stable_sort(table_.waits, std::greater(), &FunctionTable::Wait::ns);
  }

  void add_tree() {
    CallTree tree = idle_.relabelled(without_line);
    std::vector<StateTimes> idle = tree.totals();
    for (CallTree::Node& node : tree.nodes) node.self = {};
    tree.merge(active_.relabelled(without_line));
    idle.resize(tree.nodes.size());
    const std::vector<StateTimes> totals = tree.totals();
    const auto rows = list_of<size_t>(tree.places, [this](const Place& at) { return row_of(at); });

    std::vector<std::vector<NodeId>> children(tree.nodes.size());
    for (NodeId node = 1; node < tree.nodes.size(); ++node)
      children[tree.nodes[node].parent].push_back(node);
    std::vector<std::pair<NodeId, uint32_t>> pending = {{CallTree::kRoot, 0}};  // with their depth
    while (!pending.empty()) {
      const auto [node, depth] = pending.back();
      pending.pop_back();
      if (node != CallTree::kRoot) {
        table_.tree.push_back({{tree.nodes[node].self, totals[node], idle[node]},
                               rows[tree.nodes[node].place],
                               depth - 1});
      }
      // The heaviest goes on top.
      std::ranges::sort(children[node], {}, [&](NodeId child) {
        return std::pair(weight_of(totals[child]), ~rows[tree.nodes[child].place]);
      });
      for (const NodeId child : children[node]) pending.emplace_back(child, depth + 1);
    }
    if (const auto unknown = rows_.find(Function::at(unknown_place())); unknown != rows_.end()) {
      const FunctionTable::Row& row = table_.rows[unknown->second];
      table_.tree.push_back({row, unknown->second, 0});
    }
  }

  FunctionTable& table_;
  const CallTree& active_;
  const CallTree& idle_;
  std::vector<NodeId> owners_ = with_python_lines(active_, active_.owners());
  std::map<Function, size_t> rows_;
  std::vector<size_t> row_of_place_;  // of `active_`
};

}  // namespace

FunctionTable::FunctionTable(const CallTree& active, const CallTree& idle, Extras extras) {
  Tabulator(*this, active, idle).fill(extras);
}

}  // namespace furrow::analysis
