#pragma once

namespace furrow::sdk {

// Has `function` called before the static destructors that the program or library with this address
// has so far. The library stays loaded.
//
// atexit alone does that only once the program has started. What is registered earlier, from a
// library's constructor, runs after the loader has had every library destroy its objects.
void before_destructors_of(const void* address, void (*function)(void*));

}  // namespace furrow::sdk
