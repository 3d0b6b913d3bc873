// ITT's functions, with ITT's own arguments.
#pragma once

#include <cstddef>

#include "common/model/event.h"
#include "inprocess/recorder/recorder.h"
#include "inprocess/sources/itt/abi.h"

namespace furrow::itt {

inline constexpr Domain kDomain = Domain::kItt;

inline const char* name_of(const DomainHandle* domain) {
  return domain == nullptr ? nullptr : domain->name;
}

inline const char* name_of(const StringHandle* name) {
  return name == nullptr ? nullptr : name->text;
}

// An event's name with its domain's, for as long as this lives.
class Named {
 public:
  Named(const char* domain, const char* name)
      : name_(name), tags_{{{kScopeTag, annotation::view_of(domain)}}} {}
  Named(const DomainHandle* domain, const StringHandle* name)
      : Named(name_of(domain), name_of(name)) {}

  void set_text(std::string_view text) { tags_[1] = {"text", text}; }
  [[nodiscard]] recorder::Subject in(recorder::Recorder& recorder) const {
    return recorder::Subject::text(recorder.checked(name_), tags_);
  }

 private:
  const char* name_;
  std::array<Tag, 2> tags_;
};

// tasks.cpp
DomainHandle* create_domain(const char* name);
StringHandle* create_string(const char* text);
void begin_task(const DomainHandle* domain, Id id, Id parent, const StringHandle* name);
void begin_function_task(const DomainHandle* domain, Id id, Id parent, const void* function);
void end_task(const DomainHandle* domain);
void add_marker(const DomainHandle* domain, Id id, const StringHandle* name, int reach);

// spans.cpp
void begin_overlapped(const DomainHandle* domain, Id id, Id parent, const StringHandle* name);
void end_overlapped(const DomainHandle* domain, Id id);
void begin_region(const DomainHandle* domain, Id id, Id parent, const StringHandle* name);
void end_region(const DomainHandle* domain, Id id);
void begin_frame(const DomainHandle* domain, const Id* id);
void end_frame(const DomainHandle* domain, const Id* id);
uint64_t timestamp();
void submit_frame(const DomainHandle* domain, const Id* id, uint64_t begin, uint64_t end);
int create_event(const char* name, int bytes);
int start_event(int event);
int end_event(int event);

// counters.cpp
CounterHandle* create_counter(const char* name, const char* domain, DataType type);
void add_to_counter(CounterHandle* handle, int64_t amount);
void set_counter(CounterHandle* handle, const void* value);
void destroy_counter(CounterHandle* handle);
void add_numbers(const DomainHandle* domain, const StringHandle* key, DataType type, size_t count,
                 const void* numbers);
void add_text(const DomainHandle* domain, const StringHandle* key, const char* text, size_t bytes);

}  // namespace furrow::itt
