// The tables that a profile's samples refer to. An entry is written when it is first asked for,
// since the fields of a protobuf message may come in any order.
#pragma once

#include <map>
#include <protozero/pbf_writer.hpp>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/call_tree.h"
#include "output/export/pprof/gzip.h"

namespace furrow::output::pprof {

class Tables {
 public:
  Tables(Gzip& out, const analysis::CallTree& tree) : out_(out), tree_(tree) { string(""); }

  uint64_t string(const std::string& text);
  // pprof takes the first for the program.
  uint64_t mapping(const std::string& module);
  // Innermost first.
  std::vector<uint64_t> locations(analysis::CallTree::NodeId node);

  // Writes a message as a field of the profile. `fill` may ask for entries.
  void write(uint32_t field, const std::function<void(protozero::pbf_writer&)>& fill);

 private:
  // A function's frame together with those that were inlined into it.
  struct Call {
    uint64_t location = 0;
    analysis::CallTree::NodeId caller = analysis::CallTree::kRoot;
  };

  Call call_at(analysis::CallTree::NodeId node);
  uint64_t location(const std::vector<uint32_t>& places);
  uint64_t function(const trace::Place& place);
  void write_bytes(uint32_t field, const std::string& bytes);

  Gzip& out_;
  const analysis::CallTree& tree_;
  std::vector<Call> calls_;  // by node
  std::unordered_map<std::string, uint64_t> strings_;
  std::unordered_map<std::string, uint64_t> mappings_;
  std::map<std::pair<uint64_t, uint64_t>, uint64_t> functions_;  // by name and file
  std::map<std::vector<uint32_t>, uint64_t> locations_;
};

}  // namespace furrow::output::pprof
