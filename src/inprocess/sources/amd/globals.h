// Objects that are never destroyed, since programs go on calling while they exit.
#pragma once

#include <pthread.h>

#include <mutex>

namespace furrow {

template <typename Type>
union NeverDestroyed {
  constexpr NeverDestroyed() : value() {}
  ~NeverDestroyed() {}
  Type value;
};

template <typename Type>
inline constinit NeverDestroyed<Type> only_instance;

// The one object of its type, which is there before any constructor asks for it.
template <typename Type>
Type& global() {
  return only_instance<Type>.value;
}

// The same, but the child of a fork gets a new one: the parent's devices are not its own, and the
// old one's lock may be held.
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

// Holds the lock of the process's one object of this type.
template <typename Type>
class Locked {
 public:
  Type* operator->() const { return &guarded_.value; }
  Type& operator*() const { return guarded_.value; }

 private:
  struct Guarded {
    std::mutex mutex;
    Type value;
  };
  Guarded& guarded_ = per_process<Guarded>();
  std::lock_guard<std::mutex> lock_{guarded_.mutex};
};

}  // namespace furrow
