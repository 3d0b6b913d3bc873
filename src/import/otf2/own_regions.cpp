#include "import/otf2/own_regions.h"

#include "trace/format/limits.h"
#include "trace/read/known_names.h"

namespace furrow::import::otf2 {
namespace {

constexpr size_t kMostOwnArgs = kMaxCallArgs + 2;

// Only `unfinished` has this type.
bool is_flag(const Attribute& attribute) { return attribute.type == OTF2_TYPE_UINT8; }

ArgType arg_type_of(const Attribute& attribute, std::string_view name,
                    std::string_view description) {
  if (attribute.type == OTF2_TYPE_DOUBLE) return ArgType::kReal;
  if (attribute.type == OTF2_TYPE_INT64) return ArgType::kSigned;
  if (name == kCorrelationArg) return ArgType::kCorrelation;
  if (description == "address") return ArgType::kAddress;
  return description == "link" ? ArgType::kLink : ArgType::kUnsigned;
}

// "DOMAIN range: OP[ (KIND)][ in SCOPE]", or the same with "mark".
void read_description(std::string_view text, std::string_view scope, trace::OperationInfo& into) {
  into.domain = text.substr(0, text.find(' '));
  text.remove_prefix(into.domain.size());
  into.shape = text.starts_with(" mark: ") ? Shape::kMark : Shape::kRange;
  if (const size_t colon = text.find(": "); colon != text.npos) text.remove_prefix(colon + 2);
  const std::string in_scope = " in " + std::string(scope);
  if (!scope.empty() && text.ends_with(in_scope)) text.remove_suffix(in_scope.size());
  if (const size_t open = text.rfind(" ("); open != text.npos && text.ends_with(')')) {
    into.kind = text.substr(open + 2, text.size() - open - 3);
    text = text.substr(0, open);
  }
  into.op = text;
}

}  // namespace

OwnRegions::Known OwnRegions::described(const Visit& visit) const {
  const Definitions& definitions = at_.definitions;
  Known known;
  trace::OperationInfo& operation = known.operation;
  std::string_view scope;
  for (const Attribute& each : visit.attributes) {
    const Described* attribute = definitions.attributes.get(each.id);
    const auto name =
        attribute == nullptr ? "" : definitions.text(attribute->name).substr(0, kMaxTagBytes);
    if (each.type == OTF2_TYPE_STRING) {
      if (name == kScopeTag) scope = definitions.text(each.bits);
      if (name != kRecordedOn && known.tags.size() < trace::kMostStoredNameBytes)
        trace::add_tag(known.tags, name, definitions.text(each.bits));
    } else if (!is_flag(each) && operation.args.size() < kMostOwnArgs) {
      const auto description = attribute == nullptr ? "" : definitions.text(attribute->description);
      operation.args.push_back({std::string(name), arg_type_of(each, name, description)});
    }
  }
  read_description(definitions.text(visit.region->description).substr(0, kMaxLabelBytes), scope,
                   operation);
  if (at_.track.queue) return known;

  const auto* row = std::ranges::find(kDomains, operation.domain, &DomainSpec::name);
  const Domain domain =
      row == kDomains.end() ? Domain::kUser : static_cast<Domain>(row - kDomains.begin());
  operation.domain = name_of(domain);
  std::vector<trace::Label> labels(1);
  trace::Label& label = labels[0];
  label.operation = std::make_shared<trace::OperationInfo>(operation);
  label.name = definitions.text(visit.region->name);
  trace::infer_from_names(labels);
  const std::string text =
      label.place ? trace::label_text(label.title(), *label.place) : label.name;
  known.label =
      at_.recording.label(at_.recording.operation({domain, *label.operation}), text + known.tags);
  return known;
}

// Also takes the arguments.
const OwnRegions::Known& OwnRegions::describe(const Visit& visit) {
  constexpr size_t kMostKnown = 1 << 14;
  key_.assign(trace::bytes_of(reinterpret_cast<uintptr_t>(visit.region)))
      .push_back(at_.track.queue ? 'q' : 't');
  args_.clear();
  is_unfinished_ = false;
  for (Attribute each : visit.attributes) {
    is_unfinished_ |= is_flag(each);
    if (is_flag(each)) continue;
    if (each.type != OTF2_TYPE_STRING) args_.push_back(std::exchange(each.bits, 0));
    key_ += trace::bytes_of(each);
  }
  args_.resize(std::min(args_.size(), kMostOwnArgs));
  if (const auto found = known_.find(key_); found != known_.end()) return found->second;
  if (known_.size() == kMostKnown) known_.clear();
  return known_[key_] = described(visit);
}

void OwnRegions::leave(const Visit& visit, Time end) {
  const Known& known = describe(visit);
  if (is_unfinished_ && end != kNoEnd) at_.track.process->end = std::exchange(end, kNoEnd);
  Recording& recording = at_.recording;
  if (at_.track.queue) return tell_work(visit, known, end);
  if (known.operation.shape == Shape::kMark)
    return recording.mark(at_.thread(), known.label, visit.start, args_, at_.closes());
  if (at_.track.holds_spans)
    return recording.span(at_.thread(), known.label, visit.start, end, args_);
  recording.range(at_.thread(), known.label, visit.start, end, args_, at_.nesting());
}

void OwnRegions::tell_work(const Visit& visit, const Known& known, Time end) {
  const auto word = [&](std::string_view name) {
    const size_t at = known.operation.position_of(name);
    return at < args_.size() ? args_[at] : 0;
  };
  const auto small = [&](std::string_view name) { return static_cast<uint32_t>(word(name)); };
  const std::string_view name = at_.definitions.text(visit.region->name);
  const WorkFacts facts{known.tags, small("thread")};
  Launch launch = *at_.track.queue;
  launch.correlation = word(kCorrelationArg);
  if (known.operation.domain != name_of(Domain::kCopy)) {
    return at_.recording.kernel(*at_.track.process,
                                {launch,
                                 name,
                                 word("dispatch_id"),
                                 word("kernel_id"),
                                 {small("grid.x"), small("grid.y"), small("grid.z")},
                                 {small("workgroup.x"), small("workgroup.y"), small("workgroup.z")},
                                 small("private_bytes"),
                                 small("group_bytes")},
                                visit.start, end, facts);
  }
  CopyLaunch copy{launch, Transfer::kCopy, static_cast<int32_t>(small("source_device")),
                  static_cast<int32_t>(small("destination_device")), word(kBytesArg)};
  for (const Transfer transfer :
       {Transfer::kFill, Transfer::kMap, Transfer::kUnmap, Transfer::kCopy}) {
    copy.transfer = transfer;
    if (name_of(copy) == name) break;
  }
  at_.recording.copy(*at_.track.process, copy, visit.start, end, facts);
}

}  // namespace furrow::import::otf2
