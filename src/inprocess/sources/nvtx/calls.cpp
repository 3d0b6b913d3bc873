#include "inprocess/sources/nvtx/calls.h"

#include <charconv>

#include "inprocess/recorder/recorder.h"
#include "inprocess/sources/nvtx/nccl.h"
#include "inprocess/support/registry.h"

namespace furrow::nvtx {
namespace {

using recorder::Recorder;
using recorder::Subject;

constexpr recorder::SpanIds& span_ids = recorder::span_ids_of(kDomain);
constinit Registry<std::atomic<const char*>> category_names;  // by number and scope

void count(Notice notice) { Recorder(kDomain).count(notice); }

// A newer struct is longer, and its end is ignored. Of a shorter one nothing past its size is read.
template <typename Struct>
const Struct& whole(const Struct* given, Struct& copy) {
  const size_t bytes = given == nullptr ? 0 : load<std::array<uint16_t, 2>>(given)[1];
  if (bytes >= sizeof(Struct)) return *given;
  count(Notice::kBadAttributes);
  copy = {};
  if (bytes != 0) std::memcpy(&copy, given, bytes / sizeof(uint64_t) * sizeof(uint64_t));
  copy.message_type = MessageType::kAscii;
  copy.message = "(bad attributes)";
  return copy;
}

// Apart, so that only a wide message takes room on the stack.
template <typename Use>
[[gnu::noinline]] void with_narrowed(const void* message, Use use) {
  use(Narrowed(static_cast<const wchar_t*>(message)).c_str());
}

template <typename Struct, typename Use>
void with_message(const Struct& attributes, Use use) {
  switch (attributes.message_type) {
    case MessageType::kAscii:
    case MessageType::kRegistered: return use(static_cast<const char*>(attributes.message));
    case MessageType::kWide: return with_narrowed(attributes.message, use);
    case MessageType::kNone: return use("");
  }
  count(Notice::kBadAttributes);
  use("(bad attributes)");
}

Value payload_of(const Attributes& attributes) {
  const void* payload = &attributes.payload;
  switch (attributes.payload_type) {
    case PayloadType::kNone: return {};
    case PayloadType::kUnsigned64: return Value::of_unsigned(load<uint64_t>(payload));
    case PayloadType::kUnsigned32: return Value::of_unsigned(load<uint32_t>(payload));
    case PayloadType::kSigned64: return Value::of_signed(load<int64_t>(payload));
    case PayloadType::kSigned32: return Value::of_signed(load<int32_t>(payload));
    case PayloadType::kDouble: return Value::of_real(load<double>(payload));
    case PayloadType::kFloat: return Value::of_real(load<float>(payload));
    case PayloadType::kStructured:
      annotation::note_not_recorded("the contents of NVTX's structured payloads");
      return {};
  }
  count(Notice::kBadAttributes);
  return {};
}

class Tags {
 public:
  Tags(const Scope& scope, const Attributes& attributes)
      : tags_{{{kScopeTag, scope.name},
               {kCategoryTag, category_of(scope, attributes.category)},
               {kColorTag, attributes.color_type == kArgb ? color_of(attributes.color) : ""}}} {}
  Tags(const Tags&) = delete;
  Tags& operator=(const Tags&) = delete;

  [[nodiscard]] Subject::Tags all() const { return tags_; }

 private:
  std::string_view category_of(const Scope& scope, uint32_t category) {
    if (category == 0) return "";
    const auto* entry = category_names.find(category, scope.name);
    if (const char* name = entry == nullptr ? nullptr : entry->value.load()) return name;
    return {digits_.data(), std::to_chars(digits_.begin(), digits_.end(), category).ptr};
  }

  std::string_view color_of(uint32_t argb) {
    for (size_t at = color_.size() - 1; at != 0; --at, argb >>= 4) {
      color_[at] = "0123456789abcdef"[argb % 16];
    }
    return {color_.data(), color_.size()};
  }

  std::array<char, 10> digits_{};
  std::array<char, 9> color_{'#'};
  std::array<Tag, 3> tags_;
};

constexpr uint32_t kStyledCategories = 1 << 13;

recorder::Style style_of(const Scope& scope, const Attributes& attributes, Value::Type payload) {
  const bool has_color = attributes.color_type == kArgb;
  const uint64_t color = has_color ? uint64_t{attributes.color} << 1 | 1 : 0;
  return annotation::style_of(scope, (color * kStyledCategories + attributes.category) << 2 |
                                         static_cast<uint8_t>(payload));
}

[[gnu::noinline]] int push_slowly(const Scope& scope, const Attributes* given, int level) {
  static constexpr Variants kPush("nvtxRangePush");
  Attributes copy;
  const Attributes& attributes = whole(given, copy);
  const Value payload = payload_of(attributes);
  const bool has_style = attributes.category < kStyledCategories;
  const recorder::Style style = style_of(scope, attributes, payload.type);
  with_message(attributes, [&](const char* name) {
    if (has_style && annotation::begin_checked(kDomain, scope.stack, name, style, payload)) return;
    const Tags tags(scope, attributes);
    Recorder recorder(kDomain, scope.stack);
    if (has_style) {
      recorder.begin_and_remember(kPush[payload], name, style, tags.all(), {payload.bits});
    } else {
      recorder.begin(kPush[payload], Subject::text(recorder.checked(name), tags.all()),
                     {payload.bits});
    }
  });
  return level;
}

// So that a range that is left out does not pay for reading all of its attributes.
[[gnu::noinline]] int push_plain_slowly(const Scope& scope, const Attributes* attributes,
                                        recorder::Style style, int level) {
  const auto* name = static_cast<const char*>(attributes->message);
  if (annotation::begin_checked(kDomain, scope.stack, name, style)) return level;
  return push_slowly(scope, attributes, level);
}

[[gnu::noinline]] int push_text_slowly(const char* message, int level) {
  const Scope& scope = scope_of(nullptr);
  if (annotation::begin_checked(kDomain, scope.stack, message, annotation::style_of(scope))) {
    return level;
  }
  const Attributes attributes = attributes_of(message);
  return push_slowly(scope, &attributes, level);
}

[[gnu::always_inline]] inline int push_in(const Scope& scope, const Attributes* attributes) {
  const int level = annotation::open_level(scope.stack);
  const bool is_plain = attributes != nullptr && attributes->size >= sizeof(Attributes) &&
                        (attributes->message_type == MessageType::kAscii ||
                         attributes->message_type == MessageType::kRegistered) &&
                        attributes->payload_type == PayloadType::kNone &&
                        attributes->category < kStyledCategories;
  if (!is_plain) [[unlikely]] {
    return push_slowly(scope, attributes, level);
  }
  const recorder::Style style = style_of(scope, *attributes, Value::Type::kNone);
  if (annotation::begin_quickly(kDomain, static_cast<const char*>(attributes->message), style))
      [[likely]] {
    return level;
  }
  return push_plain_slowly(scope, attributes, style, level);
}

[[gnu::noinline]] int push_for_nccl(const Attributes* given) {
  Attributes copy;
  const Attributes& attributes = whole(given, copy);
  with_message(attributes, [&](const char* name) { nccl::begin(name, attributes); });
  return annotation::open_level(nccl::kScope.stack);
}

template <typename Write>
void record(const Scope* handle, const Attributes* given, Write write) {
  Attributes copy;
  const Attributes& attributes = whole(given, copy);
  const Value payload = payload_of(attributes);
  const Tags tags(scope_of(handle), attributes);
  with_message(attributes, [&](const char* name) {
    Recorder recorder(kDomain);
    write(recorder, Subject::text(recorder.checked(name), tags.all()), payload);
  });
}

}  // namespace

void mark(const Scope* handle, const Attributes* attributes) {
  static constexpr Variants kMark("nvtxMark");
  record(handle, attributes, [](Recorder& recorder, const Subject& subject, Value payload) {
    recorder.mark(kMark[payload], subject, {payload.bits});
  });
}

uint64_t start(const Scope* handle, const Attributes* attributes) {
  static constexpr Variants kStart("nvtxRangeStart");
  const uint64_t id = span_ids.issue();
  record(handle, attributes, [id](Recorder& recorder, const Subject& subject, Value payload) {
    recorder.start(span_ids, id, kStart[payload], subject, {payload.bits});
  });
  return id;
}

void stop(const Scope* /*handle*/, uint64_t id) { Recorder(kDomain).stop(span_ids, id); }

int push_in_domain(const Scope* handle, const Attributes* attributes) {
  if (handle == &nccl::kScope) [[unlikely]] {
    return push_for_nccl(attributes);
  }
  return push_in(scope_of(handle), attributes);
}

int pop_in_domain(const Scope* handle) {
  return annotation::pop(handle == &nccl::kScope ? Domain::kNccl : kDomain, scope_of(handle).stack);
}

int push(const Attributes* attributes) { return push_in(scope_of(nullptr), attributes); }
int pop() { return annotation::pop(kDomain, stack_of(kDomain)); }

int push_text(const char* message) {
  const int level = annotation::open_level(stack_of(kDomain));
  if (annotation::begin_quickly(kDomain, message, annotation::style_of(scope_of(nullptr))))
      [[likely]] {
    return level;
  }
  return push_text_slowly(message, level);
}

const Scope* create_domain(const char* name) {
  if (name == nullptr) count(Notice::kNullName);
  if (annotation::view_of(name) == nccl::kScope.name) return &nccl::kScope;
  return annotation::scope_named(kDomain, name == nullptr ? "(null)" : name);
}

const char* register_string(const Scope* /*handle*/, const char* text) {
  return annotation::permanent_copy(text);
}

void name_category(const Scope* handle, uint32_t category, const char* name) {
  if (name == nullptr) return count(Notice::kNullName);
  if (auto* entry = category_names.find_or_add(category, scope_of(handle).name)) {
    entry->value = annotation::permanent_copy(name);
  }
}

void name_thread(uint32_t tid, const char* name) {
  // NVTX's own examples pass pthread_self() where the kernel's id belongs.
  const bool is_own = tid == thread_id() || tid == static_cast<uint32_t>(pthread_self());
  Recorder recorder(kDomain);
  recorder.name_thread(ring::NameSource::kUser, recorder.checked(name), is_own ? 0 : tid);
}

const void* create_resource(const Scope* handle, const ResourceAttributes* attributes) {
  ResourceAttributes copy;
  const ResourceAttributes& resource = whole(attributes, copy);
  with_message(resource, [&](const char* name) {
    if (resource.identifier_type == kNativeThreadResource) {
      name_thread(static_cast<uint32_t>(resource.identifier), name);
    }
    const std::array tags = {Tag{kScopeTag, scope_of(handle).name}};
    Recorder recorder(kDomain);
    recorder.mark_regardless(operation("nvtxDomainResourceCreate"),
                             Subject::text(recorder.checked(name), tags), {resource.identifier});
  });
  return &scope_of(handle);  // any handle but null: destroying it has nothing to undo
}

}  // namespace furrow::nvtx
