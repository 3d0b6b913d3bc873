// The rows of a summary while they are gathered. There can be millions, so each byte counts.
#pragma once

#include <deque>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/hash_index.h"
#include "analysis/summary/summary.h"

namespace furrow::analysis {

// The threads that a row has been seen on. Processes come one after another, so only the latest
// one's need to be kept.
class SeenThreads {
 public:
  // These return how many are new.
  uint32_t add(const trace::Thread& thread) { return &thread == first_ ? 0 : add_other(thread); }
  uint32_t merge(const SeenThreads& later);

  [[nodiscard]] bool empty() const { return first_ == nullptr; }

 private:
  uint32_t add_other(const trace::Thread& thread);

  const trace::Thread* first_ = nullptr;
  std::unique_ptr<std::vector<const trace::Thread*>> others_;  // by tid
};

struct Node : Row {
  static Node root_of_instants() {
    Node root;
    root.is_instant = true;
    return root;
  }

  bool is_instant = false;      // of marks, or of a counter
  bool is_beside_work = false;  // of a function: on a thread that has more than functions
  bool has_children : 1 = false;
  bool has_nested : 1 = false;  // ranges that nest, as opposed to start/stop ranges
  bool is_in_chunk = false;     // begun in the chunk that is being read, or open there
  uint32_t open = 0;            // on that chunk's thread
  SeenThreads seen_on;
  const Node* parent = nullptr;
  Node* merged = nullptr;  // the same row in the summary that this one is merged into
};

class Nodes {
 public:
  const Name& name_of(const trace::Label& label);
  const Name& adopt(const Name& of_others);

  // The name must be one of these nodes' own.
  Node& child_of(Node& parent, const Name& name);

  // Gives back the memory that only the calls above need.
  void stop_adding();

  std::deque<Node>& all() { return nodes_; }  // parents come first

 private:
  struct OwnName : Name {
    mutable Node* first_node = nullptr;  // most names have only one, which needs no index entry
  };

  const Name& find_name(const trace::OperationInfo& operation, const std::string& text,
                        std::string_view scope, const trace::Place* place);
  const trace::OperationInfo& keep(const trace::OperationInfo& operation);
  Node& add_node(Node& parent, const Name& name);

  std::deque<trace::OperationInfo> operations_;
  std::set<std::string, std::less<>> scopes_;
  std::deque<trace::Place> places_;
  std::deque<OwnName> names_;
  std::deque<Node> nodes_;
  HashIndex operation_index_;
  HashIndex name_index_;
  HashIndex node_index_;
};

}  // namespace furrow::analysis
