#include "rocprofiler/sdk/routes.h"

#include <algorithm>

#include "rocprofiler/sdk/amd/call_kinds.h"

namespace furrow::sdk {
namespace {

void open_route(Route& route, const KindSpec& kind, int32_t operation) {
  std::vector<Listener> found;
  for (Context* context : contexts()) {
    Listener listener{context};
    if (const Service& service = context->called[kind.called]; service.covers(operation)) {
      listener.callback = service.callback;
      listener.callback_data = service.callback_data;
    }
    if (const Service& service = context->buffered[kind.buffered]; service.covers(operation)) {
      listener.buffer = service.buffer;
    }
    if (listener.callback != nullptr || listener.buffer != nullptr) found.push_back(listener);
  }
  if (found.empty()) return;

  auto* listeners = new Listener[found.size()];
  std::ranges::copy(found, listeners);
  route.listeners = {listeners, found.size()};
  route.first = found[0];

  Route::Shape shape = Route::Shape::kOther;
  if (found.size() == 1 && retirement_route.shape() == Route::Shape::kNobody) {
    if (route.first.buffer == nullptr) shape = Route::Shape::kOneCallback;
    if (route.first.callback == nullptr) shape = Route::Shape::kOneBuffer;
  }
  route.published_shape = shape;
  route.has_listeners = true;
}

void open_routes_of(const KindSpec& kind) {
  const size_t count = operation_names(kind.called).size();
  for (size_t operation = 0; operation < count; ++operation) {
    open_route(all_routes[kind.buffered].at(operation), kind, static_cast<int32_t>(operation));
  }
}

}  // namespace

bool is_routed(const KindSpec& kind) {
  return std::ranges::any_of(all_routes[kind.buffered], [](const Route& route) {
    return route.shape() != Route::Shape::kNobody;
  });
}

void open_routes() {
  open_route(retirement_route,
             {ROCPROFILER_BUFFER_TRACING_CORRELATION_ID_RETIREMENT,
              ROCPROFILER_CALLBACK_TRACING_NONE, ROCPROFILER_EXTERNAL_CORRELATION_REQUEST_NONE},
             0);
  for (const KindSpec& kind : kRoutedKinds) open_routes_of(kind);
  for (const CallKind& table : kCallKinds) open_routes_of(table.kind);
}

}  // namespace furrow::sdk
