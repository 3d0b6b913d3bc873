#pragma once

#include <pthread.h>

#include <mutex>

namespace furrow::sdk::device {

// The one object of its type, never destroyed. The child of a fork gets a new one: the parent's
// devices are not its own, and the old one's lock may be held.
template <typename Type>
Type& per_process() {
  static constinit Type* object = nullptr;
  static constinit std::once_flag once;
  std::call_once(once, [] {
    object = new Type;
    pthread_atfork(nullptr, nullptr, [] { new (object) Type; });
  });
  return *object;
}

}  // namespace furrow::sdk::device
