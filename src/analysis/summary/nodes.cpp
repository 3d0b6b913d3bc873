#include "analysis/summary/nodes.h"

#include <algorithm>
#include <bit>
#include <tuple>

namespace furrow::analysis {

uint32_t SeenThreads::add_other(const trace::Thread& thread) {
  // By their ids, which outlast an exec.
  if (empty() || first_->process->pid != thread.process->pid ||
      first_->process->stream != thread.process->stream) {
    first_ = &thread;
    others_.reset();
    return 1;
  }
  if (first_->tid == thread.tid) return 0;
  if (!others_) others_ = std::make_unique<std::vector<const trace::Thread*>>();
  const auto at = std::ranges::lower_bound(*others_, thread.tid, {}, &trace::Thread::tid);
  if (at != others_->end() && (*at)->tid == thread.tid) return 0;
  others_->insert(at, &thread);
  return 1;
}

uint32_t SeenThreads::merge(const SeenThreads& later) {
  uint32_t added = later.empty() ? 0 : add(*later.first_);
  if (!later.others_) return added;
  for (const trace::Thread* thread : *later.others_) added += add(*thread);
  return added;
}

const Name& Nodes::name_of(const trace::Label& label) {
  return find_name(*label.operation, label.name, label.scope(), label.place.get());
}

const Name& Nodes::adopt(const Name& of_others) {
  return find_name(*of_others.operation, of_others.text, of_others.scope, of_others.place);
}

Node& Nodes::child_of(Node& parent, const Name& name) {
  Node*& first = static_cast<const OwnName&>(name).first_node;
  if (first == nullptr) first = &add_node(parent, name);
  if (first->parent == &parent) return *first;
  const size_t at = node_index_.find_or_add(
      HashIndex::combine(std::bit_cast<uintptr_t>(&parent), std::bit_cast<uintptr_t>(&name)),
      nodes_.size(),
      [&](size_t known) { return nodes_[known].parent == &parent && nodes_[known].name == &name; });
  return at < nodes_.size() ? nodes_[at] : add_node(parent, name);
}

void Nodes::stop_adding() {
  name_index_ = {};
  node_index_ = {};
}

const Name& Nodes::find_name(const trace::OperationInfo& operation, const std::string& text,
                             std::string_view scope, const trace::Place* place) {
  const std::hash<std::string_view> hash;
  const size_t at = name_index_.find_or_add(HashIndex::combine(hash(scope), hash(text)),
                                            names_.size(), [&](size_t known) {
                                              const Name& name = names_[known];
                                              return name.text == text && name.scope == scope &&
                                                     name.operation->domain == operation.domain;
                                            });
  if (at < names_.size()) return names_[at];
  if (!scope.empty()) scope = *scopes_.emplace(scope).first;
  if (place != nullptr) place = &places_.emplace_back(*place);
  return names_.emplace_back(OwnName{{&keep(operation), text, scope, place}});
}

const trace::OperationInfo& Nodes::keep(const trace::OperationInfo& operation) {
  const auto key = [](const trace::OperationInfo& of) {
    return std::tie(of.domain, of.op, of.kind, of.role, of.detail);
  };
  const size_t at = operation_index_.find_or_add(
      std::hash<std::string>()(operation.op), operations_.size(),
      [&](size_t known) { return key(operations_[known]) == key(operation); });
  return at < operations_.size() ? operations_[at] : operations_.emplace_back(operation);
}

Node& Nodes::add_node(Node& parent, const Name& name) {
  Node& node = nodes_.emplace_back();
  node.name = &name;
  node.parent = &parent;
  node.depth = parent.name == nullptr ? 0 : parent.depth + 1;
  node.is_instant = parent.is_instant;
  parent.has_children = true;
  return node;
}

}  // namespace furrow::analysis
