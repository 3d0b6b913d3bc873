// Folded stacks, for flame graphs: a line for each path of names, with its self time.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/summary/summary.h"
#include "base/text.h"
#include "output/export/formats.h"
#include "output/shown_samples.h"

namespace furrow::output {
namespace {

using analysis::CallTree;

// The format has no quoting, so a semicolon is written as a line end is.
std::string frame_text(std::string_view name) {
  return name.empty() ? "(empty name)" : replaced(printable(name), ";", "\\x3b");
}

// Takes a tree's frames in pre-order. Only the first of the writers has an output.
class FoldedLines {
 public:
  FoldedLines(cluster::RankGroup& writers, const trace::Trace& trace,
              const std::filesystem::path& destination) {
    if (writers.is_first()) output_.emplace(destination, trace);
    writers.meet();
  }

  void enter(size_t depth, std::string_view frame) {
    lengths_.resize(depth + 1);
    path_.resize(lengths_.back());
    if (depth != 0) path_ += ';';
    path_ += frame;
    lengths_.push_back(path_.size());
  }

  void write(uint64_t ns) {
    output_->buffer() += fmt::format("{} {}\n", path_, ns);
    output_->drain();
  }

  void commit() { output_->commit(); }

 private:
  std::optional<Output> output_;
  std::string path_;
  std::vector<size_t> lengths_;  // of the path above each depth
};

// Time off the CPU gets its state as a last frame.
void write_times(FoldedLines& lines, size_t depth, const analysis::StateTimes& self) {
  if (self.cpu_ns() != 0) lines.write(self.cpu_ns());
  for (size_t state = 0; state < self.ns.size(); ++state) {
    if (self.ns[state] == 0 || is_on_cpu(static_cast<trace::ThreadState>(state))) continue;
    lines.enter(depth, fmt::format("[{}]", trace::kThreadStates[state]));
    lines.write(self.ns[state]);
  }
}

// Siblings go by name, so that the order does not depend on who read which stream.
void write_tree(FoldedLines& lines, const CallTree& tree) {
  std::vector<std::vector<CallTree::NodeId>> children(tree.nodes.size());
  for (CallTree::NodeId node = 1; node < tree.nodes.size(); ++node)
    children[tree.nodes[node].parent].push_back(node);
  const auto name_of = [&](CallTree::NodeId node) -> std::string_view {
    return tree.place_of(node).function;
  };
  std::vector<std::pair<CallTree::NodeId, size_t>> pending = {{CallTree::kRoot, 0}};
  while (!pending.empty()) {
    const auto [node, frames] = pending.back();
    pending.pop_back();
    if (frames != 0) lines.enter(frames - 1, name_of(node));
    write_times(lines, frames, tree.nodes[node].self);
    std::ranges::sort(children[node], std::greater(), name_of);
    for (const CallTree::NodeId child : children[node]) pending.emplace_back(child, frames + 1);
  }
}

void write_folded_samples(cluster::RankGroup& writers, const trace::Trace& trace,
                          const std::filesystem::path& destination,
                          const std::function<bool(const trace::Sample&)>& counts) {
  FoldedLines lines(writers, trace, destination);
  CallTree tree;
  graft_shown_samples(trace, tree, [&](const trace::Sample& sample, CallTree::NodeId node) {
    if (counts(sample)) tree.add(node, sample);
  });
  tree = tree.relabelled([](const trace::Place& place) {
    return trace::Place{.function = frame_text(analysis::Function::at(place).name)};
  });
  analysis::reduce(writers, trace, tree);
  if (!writers.is_first()) return;
  write_tree(lines, tree);
  lines.commit();
}

}  // namespace

void write_folded(cluster::RankGroup& writers, trace::Trace& trace,
                  const std::filesystem::path& destination, const trace::Progress& progress) {
  if (trace.events == 0) return write_folded_cpu(writers, trace, destination, progress);
  FoldedLines lines(writers, trace, destination);
  const analysis::Summary summary = analysis::summarize(writers, trace, {.tree = true}, progress);
  if (!writers.is_first()) return;
  for (const analysis::Group& group : summary.groups) {
    for (const analysis::Row* row : group.ranges.rows) {
      const analysis::Name& name = *row->name;
      lines.enter(row->depth, name.scope.empty()
                                  ? frame_text(name.text)
                                  : frame_text(fmt::format("{}: {}", name.scope, name.text)));
      lines.write(row->self_ns);
    }
  }
  lines.commit();
}

void write_folded_cpu(cluster::RankGroup& writers, trace::Trace& trace,
                      const std::filesystem::path& destination,
                      const trace::Progress& /*progress*/) {
  write_folded_samples(writers, trace, destination,
                       [](const trace::Sample& sample) { return is_on_cpu(sample.state); });
}

void write_folded_off_cpu(cluster::RankGroup& writers, trace::Trace& trace,
                          const std::filesystem::path& destination,
                          const trace::Progress& /*progress*/) {
  const ThreadTimes threads(trace);
  write_folded_samples(writers, trace, destination, [&](const trace::Sample& sample) {
    return !is_on_cpu(sample.state) && !threads.is_idle(sample);
  });
}

}  // namespace furrow::output
