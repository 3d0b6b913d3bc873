#pragma once

namespace furrow::sdk {

template <typename Type>
union NeverDestroyed {
  constexpr NeverDestroyed() : value() {}
  ~NeverDestroyed() {}
  Type value;
};

template <typename Type>
inline constinit NeverDestroyed<Type> only_instance;

// The one object of its type. It is there before any constructor asks for it, and is never
// destroyed, since programs go on calling while they exit.
template <typename Type>
Type& lasting() {
  return only_instance<Type>.value;
}

}  // namespace furrow::sdk
