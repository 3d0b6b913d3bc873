// Sampled stacks as the page shows them: by function, and no deeper than it can draw.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "analysis/call_tree.h"

namespace furrow::report {

inline constexpr uint32_t kMostStackDepth = 200;

using PathId = uint32_t;
inline constexpr PathId kEmptyPath = 0;

struct FunctionPath {
  PathId parent = kEmptyPath;  // lower than its own number
  uint32_t function = 0;
};

struct FunctionEntry {
  analysis::Function function;
  std::string file;
  analysis::StateTimes self{};
  analysis::StateTimes total{};
};

// A function that calls itself is one frame. Past the limit of depth, a marker stands for all
// frames but the innermost.
class FunctionPaths {
 public:
  // The tree may grow between calls.
  PathId path_of(const analysis::CallTree& tree, analysis::CallTree::NodeId node);
  uint32_t number_of(const analysis::Function& function, const std::string& file = "");

  std::vector<FunctionPath> paths{1};
  std::vector<FunctionEntry> functions;

 private:
  PathId call(PathId caller, uint32_t function);
  PathId child_of(PathId parent, uint32_t function);

  std::vector<uint32_t> of_place_;
  std::vector<PathId> of_node_{kEmptyPath};
  std::vector<uint32_t> depths_{0};
  std::map<analysis::Function, uint32_t> numbers_;
  std::unordered_map<uint64_t, PathId> children_;
};

}  // namespace furrow::report
