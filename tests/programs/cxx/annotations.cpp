// One event with an annotation of every type, for the real Perfetto SDK or the simulated one.
#include <rocprofiler-sdk/cxx/perfetto.hpp>

#include <iostream>

namespace sdk = rocprofiler::sdk;

enum Plain { kSeven = 7 };
enum class Scoped : int8_t { kMinusTwo = -2 };
struct Nothing {};
struct Point {
  int x, y;
};
std::ostream& operator<<(std::ostream& out, Point point) {
  return out << point.x << '/' << point.y;
}

void annotate(sdk::perfetto_event_context_t event) {
  const auto add = [&](auto&& name, auto&& value) {
    sdk::add_perfetto_annotation(event, name, value);
  };
  const std::string_view words = "view of more";
  char roomy[16] = "roomy";
  const struct {
    char full[2], next[2];
  } arrays{{'a', 'b'}, {'c', 0}};

  add("literal", "text");
  add(std::string{"string"}, std::string{"owned"});
  add(words.substr(0, 4), words.substr(5, 2));
  add("empty_view", std::string_view{});
  add("null", static_cast<const char*>(nullptr));
  add(roomy, &roomy[1]);
  add("full", arrays.full);
  add("bool", true);
  add("plain", kSeven);
  add("scoped", Scoped::kMinusTwo);
  add("float", 0.5F);
  add("double", -2.25);
  add("int8", int8_t{-8});
  add("int64", INT64_MIN);
  add("uint8", uint8_t{200});
  add("uint64", uint64_t{1} << 62);
  add("pointer", reinterpret_cast<const int*>(4096));
  add("nothing", Nothing{});
  sdk::add_perfetto_annotation(event, "streamed", Point{3, 4});
}

#ifdef SIMULATED_PERFETTO

template <typename... Tags>
void print_tags() {
  ((std::cerr << sdk::perfetto_category<Tags>::name << ':'
              << sdk::perfetto_category<Tags>::description << '\n'),
   ...);
}

int main() {
  using namespace sdk::category;
  annotate({});
  for (const auto& each : kCategories) std::cerr << each.name << ':' << each.description << '\n';
  print_tags<hsa_api, hip_api, marker_api, rccl_api, openmp, kernel_dispatch, memory_copy,
             memory_allocation, rocdecode_api>();
}

#else

PERFETTO_TRACK_EVENT_STATIC_STORAGE();

int main() {
  perfetto::TracingInitArgs options;
  options.backends = perfetto::kInProcessBackend;
  perfetto::Tracing::Initialize(options);
  perfetto::TrackEvent::Register();
  perfetto::TraceConfig config;
  config.add_buffers()->set_size_kb(1024);
  config.add_data_sources()->mutable_config()->set_name("track_event");
  const auto session = perfetto::Tracing::NewTrace();
  session->Setup(config);
  session->StartBlocking();
  TRACE_EVENT_INSTANT(sdk::perfetto_category<sdk::category::rocdecode_api>::name, "all",
                      [](perfetto::EventContext event) { annotate(std::move(event)); });
  perfetto::TrackEvent::Flush();
  session->StopBlocking();
  for (const char byte : session->ReadTraceBlocking()) std::cout.put(byte);
}

#endif
