#include "preload/other_roctx.h"

#include <algorithm>
#include <array>

#include "probe/interposer.h"
#include "probe/session.h"

namespace furrow::preload {
namespace {

constexpr std::string_view kPush = "roctxRangePushA";

void stand_in(const probe::LoadedObject& self, const probe::LoadedObject& library,
              const probe::LoadedObjects& loaded) {
  std::array<probe::Hook, 32> hooks;
  std::array<void*, hooks.size()> replaced{};
  size_t count = 0;
  for (const ElfW(Sym) & symbol : self.symbols()) {
    if (!self.name_of(symbol).starts_with("roctx") || count == hooks.size()) continue;
    hooks[count] = {self.name_of(symbol), self.function_of(symbol), &replaced[count]};
    if (hooks[count].wrapper != nullptr) ++count;
  }
  if (!probe::interpose(library, std::span(hooks).first(count), loaded) && probe::session::join()) {
    probe::session::remark(Notice::kNotRecorded, {"calls that look their function up in ",
                                                  library.path(), ", on this system"});
  }
}

}  // namespace

void stand_in_for_roctx(const probe::LoadedObjects& loaded) {
  const auto self = std::ranges::find_if(
      loaded.all(), [](const probe::LoadedObject& each) { return each.contains(kPush.data()); });
  for (const probe::LoadedObject& library : loaded.fresh()) {
    // One that comes earlier is the user's own wrapper, and may lead here.
    if (&library > &*self && library.function(kPush) != nullptr &&
        !probe::is_interposed(library, kPush)) {
      stand_in(*self, library, loaded);
    }
  }
}

}  // namespace furrow::preload
