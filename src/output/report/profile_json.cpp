#include <numeric>

#include "base/lists.h"
#include "base/text.h"
#include "output/report/names.h"
#include "output/report/profile.h"

namespace furrow::report {
namespace {

using output::JsonWriter;
using trace::ThreadState;

constexpr size_t kMostFunctions = 10'000;
constexpr size_t kMostBytesOfFunctions = 2'000'000;
constexpr size_t kLettersOfFunction = 300;
constexpr size_t kLettersOfFile = 80;

// The `SampledFunction` of page/src/data.ts.
std::string function_json(const FunctionEntry& entry) {
  return safe_in_html(JsonWriter::text([&](JsonWriter& json) {
    const analysis::Function& function = entry.function;
    json.add("name", shortened(function.name, kLettersOfFunction));
    json.add("module", shortened(function.module, kLettersOfFile));
    json.add("file", shortened(entry.file, kLettersOfFile));
    json.add("language", name_of(function.language)).add("layer", name_of(function.layer));
    json.add("self_ns", entry.self.cpu_ns()).add("total_ns", entry.total.cpu_ns());
    json.add("blocked_ns", entry.total.blocked_ns());
    json.add("ready_ns", entry.total[ThreadState::kReady]);
  }));
}

// Returns each function's number in the list, or -1.
std::vector<int> list_functions(JsonWriter& json, const Profile& profile) {
  analysis::StateTimes whole;
  for (const auto& [code, ns] : profile.groups.front().times)
    whole[Activity::from(code).state] += ns;
  std::vector<size_t> order(profile.functions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t function) {
    const FunctionEntry& entry = profile.functions[function];
    return entry.function.layer == trace::Layer::kMarker ? 1 : weight_of(entry.total, whole);
  });
  std::vector<int> numbers(order.size(), -1);
  size_t bytes = 0;
  for (size_t at = 0; at < std::min(order.size(), kMostFunctions); ++at) {
    const std::string text = function_json(profile.functions[order[at]]);
    bytes += text.size();
    if (bytes > kMostBytesOfFunctions) break;
    json.item(output::RawJson{text});
    numbers[order[at]] = static_cast<int>(at);
  }
  return numbers;
}

void add_group(JsonWriter& json, const ThreadGroup& group) {
  constexpr std::array kKinds = {"all", "idle", "rank", "thread"};
  json.add("kind", kKinds[static_cast<size_t>(group.kind)]);
  json.add("title", shortened(group.title, kLettersOfFile));
  json.add("activities", std::views::keys(group.times));
  json.add("ns", std::views::values(group.times));
}

}  // namespace

void add_profile(JsonWriter& json, const Profile& profile) {
  json.add("count", profile.samples).add("states", trace::kThreadStates);
  std::vector<int> numbers;
  json.add_list("functions", [&] { numbers = list_functions(json, profile); });
  json.add("all_functions", profile.functions.size());
  json.add("callers", list_of<PathId>(profile.stacks, &FunctionPath::parent));
  json.add_list("innermost", [&] {
    json.item(-1);
    for (const FunctionPath& stack : profile.stacks | std::views::drop(1))
      json.item(numbers[stack.function]);
  });
  json.add("groups", profile.groups, add_group);
}

}  // namespace furrow::report
