#include "import/chrome/kineto.h"

#include <fmt/format.h>

#include "base/text.h"
#include "import/limits.h"
#include "import/torch.h"

namespace furrow::import::chrome {
namespace {

using trace::StoredOperation;

enum class Category : uint8_t {
  kOperator,
  kAnnotation,
  kPython,
  kCall,
  kKernel,
  kCopy,
  kFill,
  kSynchronization,
  kMemory,
  kFlow,
  kDeviceAnnotation,
  kWindow,
};

// Those with capitals are of PyTorch 1.12 and before.
constexpr auto kCategories = std::to_array<std::pair<std::string_view, Category>>({
    {"cpu_op", Category::kOperator},
    {"python_function", Category::kPython},
    {"ac2g", Category::kFlow},
    {"cuda_runtime", Category::kCall},
    {"kernel", Category::kKernel},
    {"cpu_instant_event", Category::kMemory},
    {"cuda_driver", Category::kCall},
    {"gpu_memcpy", Category::kCopy},
    {"gpu_memset", Category::kFill},
    {"fwdbwd", Category::kFlow},
    {"user_annotation", Category::kAnnotation},
    {"gpu_user_annotation", Category::kDeviceAnnotation},
    {"cuda_sync", Category::kSynchronization},
    {"xpu_runtime", Category::kCall},
    {"mtia_runtime", Category::kCall},
    {"privateuse1_runtime", Category::kCall},
    {"async_cpu_to_gpu", Category::kFlow},
    {"forward_backward", Category::kFlow},
    {"Trace", Category::kWindow},
    {"Operator", Category::kOperator},
    {"Runtime", Category::kCall},
    {"Kernel", Category::kKernel},
    {"Memcpy", Category::kCopy},
    {"Memset", Category::kFill},
});

const StoredOperation kPythonCall(Domain::kPython, Shape::kRange, "function", "", Role::kFunction);
const StoredOperation kMemory(Domain::kAlloc, Shape::kCounter, "memory_in_use",
                              "u value,s change,a address,u reserved", Role::kOther);

// As in "torch/nn/modules/module.py(1736): _wrapped_call_impl". Other names are of built-ins and
// modules. An address would make each object's method a name of its own.
std::string python_label(std::string_view name) {
  std::string plain;
  append_text(plain, name);
  const size_t close = plain.find("): ");
  const size_t open = plain.rfind('(', close);
  trace::Place place{.language = trace::Language::kPython};
  if (close != std::string::npos && open != std::string::npos &&
      read_number(std::string_view(plain).substr(open + 1, close - open - 1), place.line)) {
    place.file = plain.substr(0, open);
    place.function = plain.substr(close + 3);
    if (place.file.starts_with("torch/")) place.layer = trace::Layer::kRuntime;
    return trace::label_text("", place);
  }
  if (const size_t at = plain.rfind(" at 0x"); at != std::string::npos && plain.ends_with('>'))
    plain.replace(at, std::string::npos, ">");
  return plain;
}

}  // namespace

Kineto::Kineto(Recording& recording, Threads& threads) : recording_(recording), threads_(threads) {}

bool Kineto::take(const Event& event) {
  const auto* known =
      std::ranges::find(kCategories, event.category, &std::pair<std::string_view, Category>::first);
  if (known == kCategories.end()) {
    const bool is_window =
        has_events_ && event.category.empty() &&
        (event.name.starts_with("Iteration Start") || event.name == "Record Window End");
    return is_window;
  }
  const Category category = known->second;
  if (category == Category::kFlow) return true;  // correlations and sequences say the same
  if (category == Category::kMemory ? event.name != "[memory]" : event.phase != 'X') return false;
  // Other tools use some of these words too.
  const JsonValue& args = *event.args;
  if (category >= Category::kKernel && category <= Category::kFill && !args["stream"]) return false;
  if (category == Category::kWindow) return event.pid->text == "Spans";
  if (event.category[0] < 'a' && !has_events_ && !args["External id"] && !args["external id"])
    return false;

  has_events_ = true;
  if (event.time == 0 && event.end() == 0) {  // as the runtime gives for what it could not time
    recording_.unreadable("they have no time");
    return true;
  }
  switch (category) {
    case Category::kOperator: add_operator(event, false); break;
    case Category::kAnnotation: add_operator(event, true); break;
    case Category::kPython: add_python_call(event); break;
    case Category::kCall: add_runtime_call(event); break;
    case Category::kKernel: add_kernel(event); break;
    case Category::kCopy: add_copy(event, Transfer::kCopy); break;
    case Category::kFill: add_copy(event, Transfer::kFill); break;
    case Category::kSynchronization: add_synchronization(event); break;
    case Category::kMemory: add_memory(event); break;
    default: recording_.left_out("annotations that are repeated on a device's row");
  }
  return true;
}

// The pid is 0 for a thread of Python's that has run no operator.
Thread& Kineto::host_thread(const Event& event) {
  if (event.pid->text != "0") return threads_.of(event);
  return recording_.thread(threads_.latest_process(), id_in(*event.tid));
}

void Kineto::add_operator(const Event& event, bool is_annotation) {
  TorchEvent torch(event.name, is_annotation);
  text_.clear();
  append_text(text_, torch.name);

  Nesting nesting{torch.depth};
  for (const JsonValue& each : *event.args) {
    if (each.key == "External id") {
      nesting.operator_id = each.word();
    } else if (each.key == "Sequence number" || each.key == "Seq") {
      torch.set_sequence(each.word());
    } else if (each.key == "Input Dims" || each.key == "Input dims") {
      if (each.inside != 0) append_list_tag(text_, "shapes", each);
    } else if (each.key == "Input type") {
      if (each.inside != 0) append_list_tag(text_, "types", each);
    } else {
      add_collective_tag(text_, each);
    }
  }
  recording_.range(host_thread(event), recording_.label(*torch.operation, text_), *event.time,
                   event.end(), std::array{torch.arg}, nesting);
  if (event.name == "record_param_comms") add_join(event);
}

void Kineto::add_python_call(const Event& event) {
  constexpr size_t kRemembered = 1 << 14;
  python_names_.resize(kRemembered);
  const std::string_view wanted = event.name.substr(0, kMaxNameBytes);
  auto& [name, label] = python_names_[trace::checksum(wanted) % kRemembered];
  if (label == LabelId{} || name != wanted) {
    name = wanted;
    label = recording_.label(kPythonCall, python_label(wanted));
  }
  recording_.range(host_thread(event), label, *event.time, event.end(), {}, {kPythonDepth});
}

// AMD's calls come under CUDA's category.
void Kineto::add_runtime_call(const Event& event) {
  const JsonValue& args = *event.args;
  const bool is_hip = event.name.starts_with("hip");
  const Domain domain = is_hip                         ? Domain::kHip
                        : event.name.starts_with("cu") ? Domain::kCuda
                                                       : Domain::kUser;
  const std::array correlation = {args["correlation"].word()};
  const Thread& thread = host_thread(event);
  recording_.range(thread, recording_.call(domain, event.name), *event.time, event.end(),
                   correlation, {kCallDepth, args["External id"].word()});
  if (is_hip && args["size"])
    recording_.copy_size(*thread.process, correlation[0], args["size"].word());
}

void Kineto::add_memory(const Event& event) {
  const JsonValue& args = *event.args;
  const int64_t device = args["Device Id"].integer().value_or(kHost);
  const bool is_host = args["Device Type"].word() == 0 || device < 0;
  text_ = is_host ? "host memory" : fmt::format("device {} memory", device);
  recording_.mark(host_thread(event), recording_.label(kMemory, text_), *event.time,
                  std::array{args["Total Allocated"].word(), args["Bytes"].word(),
                             args["Addr"].word(), args["Total Reserved"].word()});
}

bool Kineto::knows(std::string_view key) {
  return key == "baseTimeNanoseconds" || key == "distributedInfo" || key == "deviceProperties" ||
         key == "host_name";
}

void Kineto::note(std::string_view key, const JsonValue& value) {
  if (key == "baseTimeNanoseconds") recording_.offset_ns = value.integer().value_or(0);
  if (key == "host_name") recording_.host = value.string().substr(0, kMaxTagBytes);
  if (key == "distributedInfo") {
    const uint64_t number = value["rank"].word(kMostRanks);
    const uint64_t size = value["world_size"].word();
    if (number < kMostRanks) {
      rank = {static_cast<uint32_t>(number),
              static_cast<uint32_t>(size > number && size <= kMostRanks ? size : 0)};
    }
  }
  if (key != "deviceProperties") return;
  for (const JsonValue& device : value) {
    const std::string_view model = device["name"].string().substr(0, kMaxTagBytes);
    if (!model.empty()) models_[static_cast<int32_t>(device["id"].word())] = model;
  }
}

void Kineto::finish() {
  if (models_.empty()) return;
  // ROCm's numbers count the CPUs too, so they are not those of the list. A node has one model.
  for (const auto& [process, number] : used_devices_) {
    const auto listed = models_.find(number);
    process->devices[number] = (listed != models_.end() ? listed : models_.begin())->second;
  }
}

}  // namespace furrow::import::chrome
