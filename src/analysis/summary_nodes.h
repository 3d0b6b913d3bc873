// The rows of a summary while they are gathered. There can be millions, so each byte counts.
#pragma once

#include <deque>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "analysis/hash_index.h"
#include "analysis/summary.h"

namespace furrow::analysis {

struct Node : Row {
  static Node root_of_instants() {
    Node root;
    root.is_instant = true;
    return root;
  }

  bool is_instant = false;  // of marks, or of a counter
  bool has_children = false;
  const Node* parent = nullptr;
  Node* merged = nullptr;  // its twin in the whole trace's summary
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
    mutable Node* first_node = nullptr;  // most have no other, and then need no place in the index
  };

  const Name& find_name(const trace::OperationInfo& operation, const std::string& text,
                        std::string_view scope);
  const trace::OperationInfo& keep(const trace::OperationInfo& operation);
  Node& add_node(Node& parent, const Name& name);

  std::deque<trace::OperationInfo> operations_;
  std::set<std::string, std::less<>> scopes_;
  std::deque<OwnName> names_;
  std::deque<Node> nodes_;
  HashIndex operation_index_;
  HashIndex name_index_;
  HashIndex node_index_;
};

}  // namespace furrow::analysis
