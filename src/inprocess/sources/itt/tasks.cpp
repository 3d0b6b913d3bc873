// Domains, strings, and what nests.

#include "inprocess/sources/annotation/ranges.h"
#include "inprocess/sources/itt/calls.h"
#include "inprocess/support/registry.h"

namespace furrow::itt {
namespace {

using annotation::Scope;

constinit Registry<DomainHandle> domain_handles;
constinit Registry<StringHandle> string_handles;

// On first use, since many domains have only frames or counters and need no stack. By name, so that
// the handles of all static parts agree.
[[gnu::noinline]] const Scope& find_scope(const DomainHandle* domain) {
  const Scope* scope = domain == nullptr ? nullptr : annotation::scope_named(kDomain, domain->name);
  if (scope == nullptr) {
    recorder::Recorder(kDomain).count(Notice::kBadHandle);
    return annotation::kNoScope<kDomain>;
  }
  std::atomic_ref(domain->scope).store(scope, std::memory_order_release);
  return *scope;
}

const Scope* known_scope(const DomainHandle* domain) {
  if (domain == nullptr) return nullptr;
  return std::atomic_ref(domain->scope).load(std::memory_order_acquire);
}

const Scope& scope_of(const DomainHandle* domain) {
  const Scope* scope = known_scope(domain);
  return scope != nullptr ? *scope : find_scope(domain);
}

[[gnu::noinline]] void begin_task_slowly(const DomainHandle* domain, const StringHandle* name) {
  const Scope& scope = scope_of(domain);
  const char* text = name_of(name);
  const recorder::Style style = annotation::style_of(scope);
  annotation::open_level(scope.stack);
  if (annotation::begin_checked(kDomain, scope.stack, text, style)) return;
  const std::array tags = {Tag{kScopeTag, scope.name}};
  recorder::Recorder(kDomain, scope.stack)
      .begin_and_remember(operation("__itt_task_begin"), text, style, tags);
}

[[gnu::noinline]] void end_first_task(const DomainHandle* domain) {
  annotation::pop(kDomain, find_scope(domain).stack);
}

}  // namespace

DomainHandle* create_domain(const char* name) {
  if (name == nullptr) {
    recorder::Recorder(kDomain).count(Notice::kNullName);
    name = "(null)";
  }
  auto* entry = domain_handles.find_or_add(0, name, [](auto& fresh) {
    fresh.value.flags = 1;
    fresh.value.name = fresh.text();
  });
  return entry == nullptr ? nullptr : &entry->value;
}

StringHandle* create_string(const char* text) {
  if (text == nullptr) return nullptr;
  auto* entry =
      string_handles.find_or_add(0, text, [](auto& fresh) { fresh.value.text = fresh.text(); });
  return entry == nullptr ? nullptr : &entry->value;
}

void begin_task(const DomainHandle* domain, Id /*id*/, Id /*parent*/, const StringHandle* name) {
  const Scope* scope = known_scope(domain);
  if (scope != nullptr && name != nullptr &&
      annotation::begin_quickly(kDomain, name->text, annotation::style_of(*scope))) [[likely]] {
    annotation::open_level(scope->stack);
    return;
  }
  begin_task_slowly(domain, name);
}

void begin_function_task(const DomainHandle* domain, Id /*id*/, Id /*parent*/,
                         const void* function) {
  const Scope& scope = scope_of(domain);
  annotation::open_level(scope.stack);
  const std::array tags = {Tag{kScopeTag, scope.name}};
  // A site is a return address, and so is named after the byte before it.
  const void* site = function == nullptr ? nullptr : static_cast<const char*>(function) + 1;
  recorder::Recorder(kDomain, scope.stack)
      .begin(operation("__itt_task_begin_fn"), recorder::Subject::site(site, tags));
}

void end_task(const DomainHandle* domain) {
  const Scope* scope = known_scope(domain);
  if (scope == nullptr) return end_first_task(domain);
  annotation::pop(kDomain, scope->stack);
}

void add_marker(const DomainHandle* domain, Id /*id*/, const StringHandle* name, int /*reach*/) {
  recorder::Recorder recorder(kDomain);
  recorder.mark(operation("__itt_marker"), Named(domain, name).in(recorder));
}

}  // namespace furrow::itt
