#include "import/otf2/metrics.h"

#include <fmt/core.h>

namespace furrow::import::otf2 {
namespace {

// How to read a value, unless it is the quantity or its total at that time.
std::string_view mode_of(const MetricMember& member) {
  if (member.mode == OTF2_METRIC_ACCUMULATED_START) return "";
  switch (member.mode & OTF2_METRIC_VALUE_MASK) {
    case OTF2_METRIC_VALUE_ACCUMULATED: return "accumulated between readings";
    case OTF2_METRIC_VALUE_RELATIVE: return "relative";
    default: return "";
  }
}

double as_real(ArgType type, uint64_t bits) {
  if (type == ArgType::kReal) return std::bit_cast<double>(bits);
  return type == ArgType::kSigned ? static_cast<double>(static_cast<int64_t>(bits))
                                  : static_cast<double>(bits);
}

}  // namespace

// Its fields are the metric, a count, that many types, and as many values.
void Metrics::take(const Record& event) {
  const Definitions& definitions = at_.definitions;
  const MetricInstance* instance = definitions.metric_instances.get(event[0]);
  const std::vector<uint64_t>* members =
      definitions.metric_classes.get(instance == nullptr ? event[0] : instance->metric_class);
  const std::span types = event.list(1);
  if (members == nullptr || members->size() != types.size()) return at_.count_undefined();

  for (size_t at = 0; at < types.size(); ++at) {
    const MetricMember* member = definitions.metric_members.get((*members)[at]);
    if (member == nullptr) {
      at_.count_undefined();
      continue;
    }
    uint64_t bits = event[2 + types.size() + at];
    ArgType type = types[at] == OTF2_TYPE_INT64 ? ArgType::kSigned : ArgType::kUnsigned;
    if (types[at] == OTF2_TYPE_DOUBLE) type = ArgType::kReal;
    if (member->exponent != 0) {
      bits = std::bit_cast<uint64_t>(scaled(as_real(type, bits), member->base, member->exponent));
      type = ArgType::kReal;
    }
    LabelId& label = labels_[{event[0], at, type}];
    if (label == LabelId{})
      label = definitions.is_by_furrow ? own_label_of(*member, type)
                                       : label_of(*member, instance, type);
    at_.recording.mark(at_.thread(), label, at_.time, {&bits, 1});
  }
}

// A counter is of a process, so one of a further thread or of a device must say whose it is.
std::string_view Metrics::owner_of(const MetricInstance* instance) const {
  const Definitions& definitions = at_.definitions;
  if (instance == nullptr) {
    const bool is_whole = at_.track.is_first && !at_.track.queue;
    return is_whole ? "" : definitions.text(definitions.locations.at(at_.location).name);
  }
  if (instance->scope_type == OTF2_SCOPE_LOCATION) {
    const auto found = definitions.locations.find(instance->scope);
    return found == definitions.locations.end() ? "" : definitions.text(found->second.name);
  }
  const LocationGroup* group = definitions.location_groups.get(instance->scope);
  const bool is_of_device = instance->scope_type == OTF2_SCOPE_LOCATION_GROUP && group != nullptr &&
                            group->type == OTF2_LOCATION_GROUP_TYPE_ACCELERATOR;
  return is_of_device ? definitions.text(group->name) : "";
}

LabelId Metrics::label_of(const MetricMember& member, const MetricInstance* instance,
                          ArgType type) {
  std::string text(at_.definitions.text(member.name).substr(0, kMaxNameBytes));
  if (const std::string_view owner = owner_of(instance); !owner.empty())
    text += fmt::format(" ({})", owner.substr(0, kMaxTagBytes));
  const std::string_view unit = at_.definitions.text(member.unit).substr(0, kMaxTagBytes);
  trace::add_tag(text, "unit", unit == "#" ? "" : unit);
  trace::add_tag(text, "mode", mode_of(member));
  return counter(Domain::kUser, "metric", type, text);
}

// Its description is "DOMAIN[ SCOPE]".
LabelId Metrics::own_label_of(const MetricMember& member, ArgType type) {
  const std::string_view stack = at_.definitions.text(member.description);
  const std::string_view domain = stack.substr(0, stack.find(' '));
  std::string text(at_.definitions.text(member.name));
  trace::add_tag(text, kScopeTag, stack.substr(std::min(domain.size() + 1, stack.size())));
  for (const OperationSpec& row : rows::kAll) {
    if (row.shape == Shape::kCounter && name_of(row.domain) == domain)
      return counter(row.domain, row.op, type, text);
  }
  return counter(Domain::kUser, "metric", type, text);
}

LabelId Metrics::counter(Domain domain, std::string_view op, ArgType type, std::string_view text) {
  trace::OperationInfo info{std::string(name_of(domain)),
                            std::string(op),
                            "",
                            Shape::kCounter,
                            {{std::string(kValueArg), type}}};
  info.role = is_annotation(domain) ? Role::kAnnotation : Role::kOther;
  return at_.recording.label(at_.recording.operation({domain, info}), text);
}

}  // namespace furrow::import::otf2
