// Operators nest, since C++ scopes hold them. Annotations are objects of Python's, which may end in
// any order, as in coroutines, so each open one has a stack to itself. TorchScript's functions are
// treated so too, since they may go on in another thread.
#include "inprocess/sources/torch/observer.h"

#include <algorithm>
#include <utility>

#include "common/model/torch.h"
#include "inprocess/recorder/named_range.h"
#include "inprocess/sources/annotation/ranges.h"
#include "inprocess/sources/torch/address_set.h"

namespace furrow::torch {
namespace {

using recorder::Recorder;
using recorder::Subject;

constexpr Domain kDomain = Domain::kTorch;
constexpr Stack kOperators = stack_of(kDomain);
constexpr recorder::Style kOperatorStyle = annotation::style_of(annotation::kNoScope<kDomain>);
constexpr size_t kAnnotationStacks = 8;  // deeper ones share the last, and are taken to nest

constinit Library library{};
constinit std::array<Stack, kAnnotationStacks> annotation_stacks{};
FURROW_SPARSE constinit AddressSet recorded_spans;
// Annotations that another thread has ended. Only their own can end their ranges.
FURROW_SPARSE constinit AddressSet ended_elsewhere;

struct Annotations {
  void reset() { *this = {}; }

  std::array<const void*, 128> open;  // their keys; null where one has ended
  size_t count;
};

bool is_annotation(const RecordFunction& function) {
  return function.scope == kUserScope || function.scope == kScriptScope;
}

// With the thread that began it, since another may be given its address once it has ended.
const void* key_of(const RecordFunction& function) {
  constexpr int kAddressBits = 48;
  return reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(&function) ^
                                       function.thread_id << kAddressBits);
}

Stack stack_at(size_t place) { return annotation_stacks[std::min(place, kAnnotationStacks - 1)]; }

Annotations* own_annotations() { return Recorder(kDomain).source_state<Annotations>(); }

// Returns whether that one was among them.
bool end_annotations(Annotations& own, const void* ended) {
  bool is_found = false;
  for (size_t at = own.count; at-- > 0;) {
    const void*& open = own.open[at];
    if (open == nullptr || (open != ended && ended_elsewhere.erase(open) == 0)) continue;
    is_found = is_found || open == ended;
    open = nullptr;
    Recorder(kDomain, stack_at(at)).end();
  }
  while (own.count > 0 && own.open[own.count - 1] == nullptr) --own.count;
  return is_found;
}

void begin_annotation(const RecordFunction& function, const char* name) {
  Annotations* own = own_annotations();
  if (own == nullptr) return;
  end_annotations(*own, nullptr);
  if (own->count == own->open.size()) return Recorder(kDomain).count(Notice::kNestedTooDeeply);
  // A stack that has come free below others is taken again, so that a pipeline of them stays flat.
  const auto own_stacks = std::span(own->open).first(std::min(own->count, kAnnotationStacks - 1));
  const auto free = std::ranges::find(own_stacks, nullptr);
  const size_t at =
      free != own_stacks.end() ? static_cast<size_t>(free - own_stacks.begin()) : own->count++;
  own->open[at] = key_of(function);

  Recorder recorder(kDomain, stack_at(at));
  const std::string_view text = recorder.checked(name);
  if (const std::optional<uint64_t> step = step_in(text)) {
    recorder.begin(operation("step"), Subject::text(kStepName), {*step});
  } else {
    recorder.begin(operation_of(text, function.scope == kUserScope), Subject::text(text));
  }
}

void begin_span(const RecordFunction& function, const char* name) {
  Recorder recorder(kDomain);
  const uint64_t id = recorded_spans.insert(&function);
  if (id == 0) return recorder.count(Notice::kNestedTooDeeply);
  if (!recorder.start(operation("asynchronous"), Subject::text(recorder.checked(name)), id)) {
    recorded_spans.erase(&function);
  }
}

// As "[[2,3],[]]", which is how importers give them too.
FixedText<kMaxTagBytes> shapes_of(const RecordFunction& function) {
  FixedText<kMaxTagBytes> text;
  const Vector<Vector<int64_t>> inputs = library.input_sizes(function, false);
  for (const Vector<int64_t>& sizes : inputs) {
    text << (&sizes == inputs.first ? "[[" : ",[");
    for (const int64_t& size : sizes)
      text << (&size == sizes.first ? "" : ",") << static_cast<uint32_t>(size);
    text << (&sizes + 1 == inputs.last ? "]]" : "]");
    library.operator_delete(sizes.first);
  }
  library.operator_delete(inputs.first);
  return text;
}

// PyTorch catches what `input_sizes` throws, as for a tensor with no fixed size, and goes on to the
// end of a range that has then not begun.
[[gnu::tls_model("initial-exec")]] constinit thread_local const RecordFunction* unbegun = nullptr;

[[gnu::noinline]] void begin_with_shapes(const RecordFunction& function, const char* name) {
  const RecordFunction* const outer = std::exchange(unbegun, &function);
  const auto shapes = shapes_of(function);
  unbegun = outer;
  Recorder recorder(kDomain);
  const std::string_view text = recorder.checked(name);
  const std::array tags = {Tag{"shapes", shapes.view()}};
  recorder.begin(operation_of(text, false), Subject::text(text, tags));
}

[[gnu::noinline]] void begin_slowly(const char* name) {
  recorder::begin_named_range(recorder::gate::listeners(kDomain), kDomain,
                              operation_of(annotation::view_of(name), false), name, kOperatorStyle,
                              [](recorder::NameCache& /*names*/, ring::Word /*tag*/) {});
}

template <bool kHasShapes>
NoContext on_start(const RecordFunction& function) {
  const char* name = library.name(&function);
  if (library.is_async(&function)) [[unlikely]] {
    begin_span(function, name);
  } else if (is_annotation(function)) [[unlikely]] {
    begin_annotation(function, name);
  } else if (kHasShapes) {
    begin_with_shapes(function, name);
  } else if (!annotation::begin_quickly(kDomain, name, kOperatorStyle)) {
    begin_slowly(name);
  }
  return {};
}

[[gnu::noinline]] void end_slowly(const RecordFunction& function) {
  // One that is made asynchronous after it began is an annotation.
  if (const uint64_t id = recorded_spans.erase(&function); id != 0) {
    Recorder(kDomain).stop(id);
  } else if (is_annotation(function)) {
    Annotations* own = own_annotations();
    if (own != nullptr && !end_annotations(*own, key_of(function)) && !library.is_async(&function))
      ended_elsewhere.insert(key_of(function));
  }
}

template <bool kHasShapes>
void on_end(const RecordFunction& function, void* /*context*/) {
  if (is_annotation(function) || library.is_async(&function)) [[unlikely]] {
    return end_slowly(function);
  }
  if (kHasShapes && unbegun == &function) {
    unbegun = nullptr;
    return;
  }
  const uint32_t listeners = recorder::gate::listeners(kDomain);
  if (listeners == recorder::gate::kRecorder && recorder::quick_end(kOperators)) return;
  if (!recorder::checked_end(listeners, kOperators)) Recorder(kDomain).end();
}

}  // namespace

void observe(const Library& functions, bool records_shapes) {
  library = functions;
  for (uint32_t at = 0; at < kAnnotationStacks; ++at) {
    const annotation::Scope* scope =
        annotation::scope_named(kDomain, (FixedText<16>() << at).c_str());
    annotation_stacks[at] = scope != nullptr ? scope->stack : kOperators;
  }
  Callback callback{records_shapes ? on_start<true> : on_start<false>,
                    records_shapes ? on_end<true> : on_end<false>};
  callback.scopes.fill(true);
  callback.needs_inputs = records_shapes;
  library.add_global_callback(callback);
}

}  // namespace furrow::torch
