#include "trace/write/kernel_name.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace furrow::trace {

std::string kernel_name(std::string_view symbol) {
  constexpr std::string_view kDescriptor = ".kd";
  if (symbol.ends_with(kDescriptor)) symbol.remove_suffix(kDescriptor.size());
  std::string name(symbol);
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

}  // namespace furrow::trace
