// The part of PlainEvents for what output/export/chrome.cpp writes.
#include "base/text.h"
#include "import/chrome/plain_events.h"
#include "trace/read/known_names.h"

namespace furrow::import::chrome {
namespace {

bool is_track(const Event& event) { return id_in(*event.tid) >= trace::kFirstTrackTid; }

}  // namespace

void PlainEvents::note_heading(const JsonValue& heading) {
  is_furrows_ = heading["command"] && heading["start_ns"];
  if (!is_furrows_) return;
  for (const JsonValue& word : heading["words"]) recording_.command.emplace_back(word.string());
  recording_.offset_ns = heading["start_ns"].integer().value_or(0);
  recording_.extend_to(0);
  recording_.extend_to(heading["duration_ns"].integer().value_or(0));
}

// A device's counter of memory has no thread, and goes on the main one.
Thread& PlainEvents::thread_of(const Event& event) {
  if (!is_furrows_ || !is_track(event)) return threads_.of(event);
  Event moved = event;
  moved.tid = event.pid;
  return threads_.of(moved);
}

void PlainEvents::describe_own(const Event& event, Shape shape) {
  const auto* known = std::ranges::find(kDomains, event.category, &DomainSpec::name);
  domain_ = known == kDomains.end() ? Domain::kUser : static_cast<Domain>(known - kDomains.begin());
  const JsonValue& op = event.json["op"];
  const JsonValue& args = *event.args;
  info_ = {std::string(name_of(domain_)),
           std::string((op ? op.string() : event.name).substr(0, kMaxTagBytes)),
           std::string(args["kind"].string()),
           shape,
           {}};
  args_.clear();
  std::string tags;
  for (const JsonValue& arg : args) {
    if (shape == Shape::kCounter) break;
    if (arg.key == "unfinished" || (arg.key == "kind" && !info_.kind.empty())) continue;
    JsonValue number = arg;
    // JSON has no such number, so NaN is in quotes.
    if ((arg.key == kPayloadArg || arg.key == kValueArg) && arg.real())
      number.kind = JsonValue::Kind::kWord;
    if (!add_number(arg.key, number)) {
      append_tag(tags, arg.key, arg.string());
    } else if (arg.key == kCorrelationArg) {
      info_.args.back().type = ArgType::kCorrelation;
    }
  }

  std::vector<trace::Label> labels(1);
  trace::Label& label = labels[0];
  label.operation = std::make_shared<trace::OperationInfo>(info_);
  append_text(label.name, event.name);
  trace::infer_from_names(labels);
  info_ = *label.operation;
  const uint64_t role = event.json["role"].element(0).word(~uint64_t{0});
  const uint64_t detail = event.json["role"].element(1).word();
  if (role <= static_cast<uint64_t>(kLastRole) && detail <= static_cast<uint64_t>(kLastDetail))
    info_.set_role(static_cast<Role>(role), static_cast<Detail>(detail));
  // A runtime's calls and marks begin with their correlation. The export has it last, or not if 0.
  if (domain_ != Domain::kMpi && shape != Shape::kCounter && !is_memory_change(info_.role) &&
      (is_api_call(info_.role) || is_mpi(info_.role))) {
    if (!args[kCorrelationArg] && args_.size() < kMaxCallArgs) {
      info_.args.push_back({std::string(kCorrelationArg), ArgType::kCorrelation});
      args_.push_back(0);
    }
    if (info_.position_of(kCorrelationArg) + 1 == args_.size()) {
      std::ranges::rotate(info_.args, info_.args.end() - 1);
      std::ranges::rotate(args_, args_.end() - 1);
    }
  }
  text_ = (label.place ? trace::label_text(label.title(), *label.place) : label.name) + tags;
}

// Its track is named as "device 0 (gfx90a): queue 1, main (lane 2)".
bool PlainEvents::add_own_work(const Event& event) {
  const bool is_kernel = event.category == name_of(Domain::kKernel);
  if (!is_track(event) || (!is_kernel && event.category != name_of(Domain::kCopy))) return false;
  if (event.phase == 'e') return true;
  Process& process = threads_.process(id_in(*event.pid));
  std::string_view track = threads_.name_of(event);
  track = track.substr(0, track.rfind(" (lane "));
  const size_t joint = std::min({track.find(": queue "), track.rfind(": copies"), track.size()});
  const std::string_view queue_name = track.substr(std::min(joint + 2, track.size()));
  std::string_view model = track.substr(0, joint);

  Launch launch{(*event.args)[kCorrelationArg].word(), 0, 0, 0};
  std::string_view rest = model.substr(model.starts_with("device ") ? 7 : model.size());
  if (take_number(rest, launch.device)) {
    model = rest.size() > 3 ? rest.substr(2, rest.size() - 3) : "";
  } else {
    constexpr size_t kFirstNamed = 1000;
    launch.device = named_devices_
                        .try_emplace({process.number, std::string(model)},
                                     static_cast<int32_t>(kFirstNamed + named_devices_.size()))
                        .first->second;
  }
  rest = queue_name.substr(queue_name.starts_with("queue ") ? 6 : queue_name.size());
  take_number(rest, launch.queue);
  if (!model.empty()) process.devices[launch.device] = model;
  process.queues[{trace::TrackKind::kQueue, launch.device, launch.queue}] = queue_name;

  const JsonValue& args = *event.args;
  text_.clear();
  for (const JsonValue& arg : args) append_tag(text_, arg.key, arg.string());
  const WorkFacts facts{text_, static_cast<uint32_t>(args["thread"].word())};
  const auto small = [&](std::string_view key) { return static_cast<uint32_t>(args[key].word()); };
  const bool is_unfinished = bool{args["unfinished"]};
  if (is_unfinished && event.phase == 'X') process.end = event.end();
  const Time end = is_unfinished ? kNoEnd : event.end();
  if (is_kernel) {
    recording_.kernel(process,
                      {launch,
                       event.name,
                       args["dispatch_id"].word(),
                       args["kernel_id"].word(),
                       {small("grid.x"), small("grid.y"), small("grid.z")},
                       {small("workgroup.x"), small("workgroup.y"), small("workgroup.z")},
                       small("private_bytes"),
                       small("group_bytes")},
                      *event.time, end, facts);
    return true;
  }
  CopyLaunch copy{launch, Transfer::kCopy, static_cast<int32_t>(small("source_device")),
                  static_cast<int32_t>(small("destination_device")), args[kBytesArg].word()};
  for (const Transfer transfer :
       {Transfer::kFill, Transfer::kMap, Transfer::kUnmap, Transfer::kCopy}) {
    copy.transfer = transfer;
    if (name_of(copy) == event.name) break;
  }
  recording_.copy(process, copy, *event.time, end, facts);
  return true;
}

}  // namespace furrow::import::chrome
