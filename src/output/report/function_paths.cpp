#include "output/report/function_paths.h"

namespace furrow::report {

PathId FunctionPaths::path_of(const analysis::CallTree& tree, analysis::CallTree::NodeId node) {
  while (of_place_.size() < tree.places.size()) {
    const trace::Place& place = tree.places[of_place_.size()];
    of_place_.push_back(number_of(analysis::Function::at(place), place.file));
  }
  while (of_node_.size() <= node) {
    const analysis::CallTree::Node& next = tree.nodes[of_node_.size()];
    of_node_.push_back(call(of_node_[next.parent], of_place_[next.place]));
  }
  return of_node_[node];
}

uint32_t FunctionPaths::number_of(const analysis::Function& function, const std::string& file) {
  const auto [entry, is_new] = numbers_.try_emplace(function, functions.size());
  if (is_new) functions.push_back({function, file});
  return entry->second;
}

PathId FunctionPaths::call(PathId caller, uint32_t function) {
  if (caller != kEmptyPath && paths[caller].function == function) return caller;
  if (depths_[caller] < kMostStackDepth) return child_of(caller, function);
  if (depths_[caller] > kMostStackDepth) return child_of(paths[caller].parent, function);
  const uint32_t marker = number_of({"[deeper calls]", "", {}, trace::Layer::kMarker});
  return child_of(child_of(caller, marker), function);
}

PathId FunctionPaths::child_of(PathId parent, uint32_t function) {
  const auto [entry, is_new] =
      children_.try_emplace(uint64_t{parent} << 32 | function, paths.size());
  if (is_new) {
    paths.push_back({parent, function});
    depths_.push_back(depths_[parent] + 1);
  }
  return entry->second;
}

}  // namespace furrow::report
