#include "output/export/otf2/definitions.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace furrow::output::otf2 {
namespace {

OTF2_Type type_for(ArgType type) {
  if (type == ArgType::kReal) return OTF2_TYPE_DOUBLE;
  return type == ArgType::kSigned ? OTF2_TYPE_INT64 : OTF2_TYPE_UINT64;
}

std::string_view description_of(ArgType type) {
  if (type == ArgType::kAddress) return "address";
  return type == ArgType::kLink ? "link" : "";
}

// The index in `list` of what `key` stands for. `make` is called for a new key.
template <typename Ids, typename List, typename Make>
uint32_t id_in(Ids& ids, const typename Ids::key_type& key, List& list, Make make) {
  const auto [entry, is_new] = ids.try_emplace(key, static_cast<uint32_t>(list.size()));
  if (is_new) list.push_back(make());
  return entry->second;
}

struct ParadigmRow {
  OTF2_Paradigm paradigm;
  std::string_view name;
  OTF2_ParadigmClass paradigm_class;
};

constexpr auto kParadigms = std::to_array<ParadigmRow>({
    {OTF2_PARADIGM_OPENMP, "OpenMP", OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN},
    {OTF2_PARADIGM_MPI, "MPI", OTF2_PARADIGM_CLASS_PROCESS},
    {OTF2_PARADIGM_HIP, "HIP", OTF2_PARADIGM_CLASS_ACCELERATOR},
    {OTF2_PARADIGM_CUDA, "CUDA", OTF2_PARADIGM_CLASS_ACCELERATOR},
    {OTF2_PARADIGM_OPENCL, "OpenCL", OTF2_PARADIGM_CLASS_ACCELERATOR},
});

// The rest of MPI's marks stay marks.
void take_as_mpi_record(Description& description, const trace::Label& label) {
  using enum Role;
  const trace::MpiMark mark(label);
  const auto collective = mark.role() == kCollective ? collective_of(label.detail()) : std::nullopt;
  if (!mark.has_flow() && !collective && !is_any_of(mark.role(), kCommunicator, kPost, kComplete))
    return;
  description.mpi = mark;
  description.collective = collective.value_or(0);
  const auto& args = label.operation->args;
  for (size_t at = 0; at < args.size(); ++at) {
    const std::string& name = args[at].name;
    if (mark.role() == kPost ? name != "request" : name == "sequence" || name == "size")
      description.beyond_record.push_back(at);
  }
}

std::string key_of(const trace::Label& label) {
  const trace::OperationInfo& operation = *label.operation;
  std::string key(1, static_cast<char>(label.shape));
  const auto add = [&](const auto&... parts) { (((key += parts) += '\0'), ...); };
  add(operation.domain, operation.op, operation.kind, label.name);
  for (const auto& [name, type] : operation.args) add(name, static_cast<char>(type));
  for (const auto& [name, value] : label.tags) add(name, value);
  return key;
}

}  // namespace

OTF2_StringRef Definitions::string(std::string_view text) {
  if (const auto known = string_ids_.find(text); known != string_ids_.end()) return known->second;
  const auto id = static_cast<OTF2_StringRef>(strings_.size());
  string_ids_.emplace(strings_.emplace_back(text), id);
  return id;
}

Attribute Definitions::attribute(std::string_view name, OTF2_Type type,
                                 std::string_view description) {
  const Typed key{string(name), string(description), type};
  return {id_in(attribute_ids_, key, attributes_, [&] { return key; }), type};
}

Description& Definitions::find_or_add(const trace::Label& label) {
  const auto [entry, is_new] = by_label_.try_emplace(key_of(label));
  Description& made = entry->second;
  if (!is_new) return made;
  made.index = static_cast<uint32_t>(descriptions_.size());
  descriptions_.push_back(&made);

  const trace::OperationInfo& operation = *label.operation;
  made.stack =
      string(label.scope().empty() ? operation.domain
                                   : fmt::format("{} {}", operation.domain, label.scope()));
  take_as_mpi_record(made, label);
  made.id = label.shape == Shape::kCounter ? member(label, made.stack) : region(label, made.stack);
  // A correlation of 0 is left out, unless a reader would then take the next argument for a value.
  const bool hides_value =
      label.correlation_at == 0 && operation.args.size() > 1 &&
      (operation.args[1].name == kBytesArg || operation.args[1].name == kValueArg);
  made.correlation_at = hides_value ? label.arg_count : label.correlation_at;
  made.has_result = label.has_result;

  std::set<std::string> taken;  // an event may have each attribute once
  const auto distinct = [&](std::string name, OTF2_Type type, std::string_view description = "") {
    while (!taken.insert(name).second) name += '_';
    return attribute(name, type, description);
  };
  for (const auto& [name, type] : operation.args)
    made.args.push_back(distinct(name, type_for(type), description_of(type)));
  for (const auto& [name, value] : label.tags) {
    const OTF2_AttributeRef id = distinct(name, OTF2_TYPE_STRING).id;
    made.tags.emplace_back(id, string(value));
  }
  if (made.mpi.role() == Role::kCollective)
    made.tags.emplace_back(distinct("function", OTF2_TYPE_STRING).id, string(label.subject()));
  return made;
}

OTF2_RegionRef Definitions::region(const trace::Label& label, OTF2_StringRef stack) {
  const trace::OperationInfo& operation = *label.operation;
  std::string text = fmt::format("{} {}: {}", operation.domain,
                                 label.shape == Shape::kMark ? "mark" : "range", operation.op);
  if (!operation.kind.empty()) text += fmt::format(" ({})", operation.kind);
  if (!label.scope().empty()) text += fmt::format(" in {}", label.scope());
  const OTF2_StringRef name = string(label.name);
  const OTF2_StringRef description = string(text);

  return id_in(region_ids_, {name, description}, regions_, [&] {
    regions_by_stack_[stack].push_back(regions_.size());
    const std::string_view symbol = label.tag(kSymbolTag);
    const uint32_t line = label.place ? label.place->line : 0;
    return Region{name,
                  symbol.empty() ? name : string(symbol),
                  description,
                  region_kind_of(label),
                  line == 0 ? OTF2_UNDEFINED_STRING : string(label.place->file),
                  line};
  });
}

OTF2_MetricMemberRef Definitions::member(const trace::Label& label, OTF2_StringRef stack) {
  const Typed key(string(label.name), stack, type_for(label.operation->args.at(0).type));
  return id_in(member_ids_, key, members_, [&] { return key; });
}

OTF2_MetricRef Definitions::metric(const Description& counter, OTF2_LocationRef recorder,
                                   OTF2_LocationGroupRef group) {
  const auto id_for = [&](OTF2_LocationRef location) {
    return id_in(metric_ids_, {counter.id, location}, metrics_,
                 [&] { return Metric{counter.id, location, group}; });
  };
  id_for(OTF2_UNDEFINED_LOCATION);
  return id_for(recorder);
}

void Definitions::settle_paradigms() {
  const auto is_used = [this](OTF2_Paradigm paradigm) {
    return std::ranges::any_of(
        regions_, [&](const Region& region) { return region.kind.paradigm == paradigm; });
  };
  const auto* runtime = std::ranges::find_if(kParadigms, [&](const ParadigmRow& row) {
    return row.paradigm_class == OTF2_PARADIGM_CLASS_ACCELERATOR && is_used(row.paradigm);
  });
  for (Region& region : regions_) {
    if (region.kind.paradigm == kOfDevices && runtime != kParadigms.end())
      region.kind.paradigm = runtime->paradigm;
  }
  for (const ParadigmRow& row : kParadigms) {
    if (is_used(row.paradigm)) paradigms_[row.paradigm] = string(row.name);
  }
}

void Definitions::write_strings(OTF2_GlobalDefWriter* writer) const {
  for (OTF2_StringRef id = 0; id < strings_.size(); ++id)
    OTF2_GlobalDefWriter_WriteString(writer, id, strings_[id].c_str());
}

OTF2_GroupRef Definitions::write_the_rest(OTF2_GlobalDefWriter* writer) const {
  for (const auto& [paradigm, name] : paradigms_) {
    OTF2_GlobalDefWriter_WriteParadigm(
        writer, paradigm, name,
        std::ranges::find(kParadigms, paradigm, &ParadigmRow::paradigm)->paradigm_class);
  }
  for (OTF2_AttributeRef id = 0; id < attributes_.size(); ++id) {
    const auto& [name, description, type] = attributes_[id];
    OTF2_GlobalDefWriter_WriteAttribute(writer, id, name, description, type);
  }
  const OTF2_GroupRef groups = write_regions(writer);
  write_metrics(writer);
  return groups;
}

OTF2_GroupRef Definitions::write_regions(OTF2_GlobalDefWriter* writer) const {
  for (OTF2_RegionRef id = 0; id < regions_.size(); ++id) {
    const Region& region = regions_[id];
    OTF2_GlobalDefWriter_WriteRegion(writer, id, region.name, region.canonical_name,
                                     region.description, region.kind.role, region.kind.paradigm,
                                     OTF2_REGION_FLAG_NONE, region.file, region.line, region.line);
  }
  constexpr size_t kMostMembers = OTF2_CHUNK_SIZE_MIN / 10;  // a record must fit in a chunk
  OTF2_GroupRef id = 0;
  for (const auto& [name, members] : regions_by_stack_) {
    for (size_t at = 0; at < members.size(); at += kMostMembers) {
      const auto count = static_cast<uint32_t>(std::min(kMostMembers, members.size() - at));
      OTF2_GlobalDefWriter_WriteGroup(writer, id++, name, OTF2_GROUP_TYPE_REGIONS,
                                      regions_[members[at]].kind.paradigm, OTF2_GROUP_FLAG_NONE,
                                      count, &members[at]);
    }
  }
  return id;
}

void Definitions::write_metrics(OTF2_GlobalDefWriter* writer) const {
  for (OTF2_MetricMemberRef id = 0; id < members_.size(); ++id) {
    const auto& [name, domain, type] = members_[id];
    OTF2_GlobalDefWriter_WriteMetricMember(writer, id, name, domain, OTF2_METRIC_TYPE_USER,
                                           OTF2_METRIC_ABSOLUTE_NEXT, type, OTF2_BASE_DECIMAL, 0,
                                           empty_);
  }
  for (OTF2_MetricRef id = 0; id < metrics_.size(); ++id) {
    const Metric& metric = metrics_[id];
    if (metric.recorder == OTF2_UNDEFINED_LOCATION) {
      OTF2_GlobalDefWriter_WriteMetricClass(writer, id, 1, &metric.member, OTF2_METRIC_ASYNCHRONOUS,
                                            OTF2_RECORDER_KIND_ABSTRACT);
    } else {
      OTF2_GlobalDefWriter_WriteMetricInstance(
          writer, id, metric_ids_.at({metric.member, OTF2_UNDEFINED_LOCATION}), metric.recorder,
          OTF2_SCOPE_LOCATION_GROUP, metric.group);
    }
  }
}

}  // namespace furrow::output::otf2
