#include "inprocess/sources/annotation/scope.h"

#include "inprocess/recorder/session.h"
#include "inprocess/support/registry.h"

namespace furrow::annotation {
namespace {

constinit Registry<Scope> scopes;
constinit Registry<bool> texts;
constinit Registry<bool> warnings;
constinit std::atomic<size_t> scopes_made{0};

}  // namespace

const Scope* scope_named(Domain domain, const char* name) {
  const auto* entry = scopes.find_or_add(index_of(domain), view_of(name), [](auto& fresh) {
    const size_t number = kDomains.size() + scopes_made++;
    if (number == kStacks) recorder::session::count(Notice::kTooManyScopes);
    fresh.value = {fresh.text(), static_cast<Stack>(std::min(number, kStacks - 1)),
                   static_cast<uint16_t>(number)};
  });
  return entry == nullptr ? nullptr : &entry->value;
}

const char* permanent_copy(const char* text) {
  const auto* entry = text == nullptr ? nullptr : texts.find_or_add(0, text);
  return entry == nullptr ? nullptr : entry->text();
}

void note_not_recorded(std::string_view what) {
  warnings.find_or_add(0, what, [what](auto& /*fresh*/) {
    recorder::session::remark(Notice::kNotRecorded, {what});
  });
}

}  // namespace furrow::annotation
