#include "output/export/pprof/tables.h"

#include "base/text.h"
#include "output/export/pprof/schema.h"

namespace furrow::output::pprof {

using analysis::CallTree;
using protozero::pbf_writer;

uint64_t Tables::string(const std::string& text) {
  const auto [entry, is_new] = strings_.try_emplace(text, strings_.size());
  if (is_new) write_bytes(profile::kStringTable, text);
  return entry->second;
}

uint64_t Tables::mapping(const std::string& module) {
  const auto [entry, is_new] = mappings_.try_emplace(module, mappings_.size() + 1);
  const uint64_t id = entry->second;
  if (!is_new) return id;
  write(profile::kMapping, [&](pbf_writer& message) {
    message.add_uint64(kId, id);
    message.add_uint64(mapping::kFileName, string(printable(module)));
    // Without these, pprof looks for the file, and may take its names from another of that name.
    for (const uint32_t field : {mapping::kHasFunctions, mapping::kHasFileNames,
                                 mapping::kHasLineNumbers, mapping::kHasInlineFrames}) {
      message.add_bool(field, true);
    }
  });
  return id;
}

std::vector<uint64_t> Tables::locations(CallTree::NodeId node) {
  std::vector<uint64_t> ids;
  while (node != CallTree::kRoot) {
    const Call call = call_at(node);
    ids.push_back(call.location);
    node = call.caller;
  }
  return ids;
}

Tables::Call Tables::call_at(CallTree::NodeId node) {
  calls_.resize(tree_.nodes.size());
  Call& call = calls_[node];
  if (call.location != 0) return call;
  std::vector<uint32_t> places;
  do {
    places.push_back(tree_.nodes[node].place);
    node = tree_.nodes[node].parent;
  } while (tree_.places[places.back()].is_inlined && node != CallTree::kRoot);
  return call = {location(places), node};
}

uint64_t Tables::location(const std::vector<uint32_t>& places) {
  const auto [entry, is_new] = locations_.try_emplace(places, locations_.size() + 1);
  const uint64_t id = entry->second;
  if (!is_new) return id;
  write(profile::kLocation, [&](pbf_writer& message) {
    message.add_uint64(kId, id);
    message.add_uint64(location::kMappingId, mapping(tree_.places[places.back()].module));
    for (const uint32_t place : places) {
      pbf_writer line(message, location::kLine);
      line.add_uint64(location::kFunctionOfLine, function(tree_.places[place]));
      line.add_uint64(location::kNumberOfLine, tree_.places[place].line);
    }
  });
  return id;
}

// It gets no system name: pprof would take that for C++, and strip Python's `<module>` to nothing.
uint64_t Tables::function(const trace::Place& place) {
  const std::pair key{string(printable(analysis::Function::at(place).name)),
                      string(printable(place.file))};
  const auto [entry, is_new] = functions_.try_emplace(key, functions_.size() + 1);
  const uint64_t id = entry->second;
  if (!is_new) return id;
  write(profile::kFunction, [&](pbf_writer& message) {
    message.add_uint64(kId, id);
    message.add_uint64(function::kName, key.first);
    message.add_uint64(function::kFileName, key.second);
  });
  return id;
}

void Tables::write(uint32_t field, const std::function<void(pbf_writer&)>& fill) {
  std::string bytes;
  pbf_writer message(bytes);
  fill(message);
  write_bytes(field, bytes);
}

void Tables::write_bytes(uint32_t field, const std::string& bytes) {
  std::string whole;
  pbf_writer(whole).add_bytes(field, bytes);
  out_.write(whole);
}

}  // namespace furrow::output::pprof
