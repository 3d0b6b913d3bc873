// The part of Kineto for kernels and copies.
#include "common/model/process_groups.h"
#include "import/chrome/kineto.h"
#include "import/limits.h"

namespace furrow::import::chrome {

namespace {

// 0 for a type that is not known.
uint64_t element_bytes_of(std::string_view type) {
  if (type == "Double" || type == "Long" || type == "ComplexFloat") return 8;
  if (type == "Float" || type == "Int") return 4;
  if (type == "Half" || type == "BFloat16" || type == "Short") return 2;
  return type == "Byte" || type == "Char" || type == "Bool" || type.starts_with("Float8") ? 1 : 0;
}

}  // namespace

void add_collective_tag(std::string& text, const JsonValue& arg) {
  constexpr auto kTags = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"Collective name", "collective"},
      {"Process Group Name", "group"},
      {"Group size", "group_size"},
      {"In msg nelems", "elements_in"},
      {"Out msg nelems", "elements_out"},
      {"dtype", "type"},
  });
  for (const auto& [key, tag] : kTags) {
    if (arg.key == key) append_tag(text, tag, arg.text);
  }
}

// Sends and receives are counted apart, and a `wait` repeats the number of what it waits for.
void Kineto::add_join(const Event& event) {
  // The first that is a part of the name counts.
  static constexpr auto kKinds = std::to_array<std::pair<std::string_view, Detail>>({
      {"allreduce", Detail::kAllReduce},
      {"reduce_scatter", Detail::kReduceScatter},
      {"allgather", Detail::kAllGather},
      {"all_gather", Detail::kAllGather},
      {"all_to_all", Detail::kAllToAll},
      {"broadcast", Detail::kBroadcast},
      {"reduce", Detail::kReduce},
      {"gather", Detail::kGather},
      {"scatter", Detail::kScatter},
  });
  const JsonValue& args = *event.args;
  const std::string_view name = args["Collective name"].string();
  const std::string_view group = args["Process Group Name"].string();
  const int64_t sequence = args["Seq"].integer().value_or(-1);
  const auto* kind = std::ranges::find_if(
      kKinds, [name](const auto& each) { return name.find(each.first) != name.npos; });
  if (kind == kKinds.end() || group.empty() || sequence < 0) return;

  const CallSpec spec = groups::join_mark(Domain::kTorch, kind->second);
  const trace::StoredOperation& operation = recording_.operation(
      {spec.domain, Shape::kMark, spec.name, spec.args, spec.role, spec.detail});
  recording_.mark(
      host_thread(event),
      recording_.label(operation, std::string(spec.name).append(": ").append(kind->first)),
      *event.time,
      std::array{args["In msg nelems"].word() * element_bytes_of(args["dtype"].string()),
                 groups::number_from(trace::checksum(group)), static_cast<uint64_t>(sequence),
                 args["Group size"].word()});
}

Launch Kineto::launch_of(const Event& event) {
  const JsonValue& args = *event.args;
  const auto device = static_cast<int32_t>(args["device"].word(event.pid->word()));
  const uint64_t stream = args["stream"].word();
  if (used_devices_.size() < kMostThreads)
    used_devices_.emplace(&threads_.latest_process(), device);
  return {args["correlation"].word(), device, stream, stream};
}

void Kineto::add_kernel(const Event& event) {
  KernelLaunch launch{launch_of(event), event.name, 0, 0, {}, {}, 0, 0};
  const auto read_sizes = [](const JsonValue& list, std::array<uint32_t, 3>& sizes) {
    for (size_t at = 0; at < sizes.size(); ++at)
      sizes[at] = static_cast<uint32_t>(list.element(at).word());
  };
  text_.clear();
  for (const JsonValue& arg : *event.args) {
    if (arg.key == "grid") {
      read_sizes(arg, launch.grid);
    } else if (arg.key == "block") {
      read_sizes(arg, launch.workgroup);
    } else if (arg.key == "shared memory") {
      launch.group_bytes = static_cast<uint32_t>(arg.word());
    } else if (arg.key == "registers per thread") {
      append_tag(text_, "registers", arg.text);
    } else if (arg.key == "est. achieved occupancy %") {
      append_tag(text_, "occupancy_percent", arg.text);
    } else {
      add_collective_tag(text_, arg);
    }
  }
  for (size_t at = 0; at < launch.grid.size(); ++at) {
    launch.grid[at] = static_cast<uint32_t>(
        std::min<uint64_t>(uint64_t{launch.grid[at]} * launch.workgroup[at], UINT32_MAX));
  }
  recording_.kernel(threads_.latest_process(), launch, *event.time, event.end(), {text_});
}

// Its name is as "Memcpy HtoD (Pageable -> Device)".
void Kineto::add_copy(const Event& event, Transfer transfer) {
  const JsonValue& args = *event.args;
  const std::string_view name = event.name;
  const auto has = [name](std::string_view part) { return name.find(part) != name.npos; };
  CopyLaunch launch{launch_of(event), transfer, 0, 0, args["bytes"].word()};
  const auto device_in = [&](std::string_view key) {
    return static_cast<int32_t>(args[key].word(static_cast<uint64_t>(launch.device)));
  };
  launch.source_device = has(" Hto") || has("HostTo") ? kHost : device_in("fromDevice");
  launch.destination_device = has("toH") || has("ToHost") ? kHost : device_in("toDevice");
  text_.clear();
  if (has("Pageable") || has("Pinned"))
    append_tag(text_, "host_memory", has("Pageable") ? "pageable" : "pinned");
  recording_.copy(threads_.latest_process(), launch, *event.time, event.end(), {text_});
}

void Kineto::add_synchronization(const Event& event) {
  const int64_t awaited = (*event.args)["wait_on_stream"].integer().value_or(-1);
  if (event.name == "Stream Wait Event" && awaited >= 0) {
    recording_.queue_wait(threads_.latest_process(), launch_of(event),
                          static_cast<uint64_t>(awaited));
  } else {
    recording_.left_out("records of synchronisation that say no more than their calls");
  }
}

}  // namespace furrow::import::chrome
