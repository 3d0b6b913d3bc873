#include "trace/write/function_name.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace furrow::trace {
namespace {

std::string_view without_parameters(std::string_view name) {
  int depth = 0;
  for (size_t at = name.rfind(')') + 1; at-- > 0;) {
    if (name[at] == ')') ++depth;
    if (name[at] == '(' && --depth == 0) return name.substr(0, at);
  }
  return name;
}

// Only templates have one. It ends at the last space that is outside all brackets.
std::string_view without_return_type(std::string_view name) {
  if (!name.ends_with('>')) return name;
  const size_t end = std::min(name.size(), name.rfind("operator"));
  size_t start = 0;
  int depth = 0;
  for (size_t at = 0; at < end; ++at) {
    if (name[at] == '<' || name[at] == '(') ++depth;
    if (name[at] == '>' || name[at] == ')') --depth;
    if (name[at] == ' ' && depth == 0 && !name.substr(at).starts_with(" const::")) start = at + 1;
  }
  return name.substr(start);
}

std::string demangled(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : symbol;
}

}  // namespace

std::string function_name(std::string_view symbol) {
  std::string plain(symbol.substr(0, symbol.find_first_of(".@")));
  if (!plain.starts_with("_Z")) return plain;
  return std::string(without_return_type(without_parameters(demangled(plain))));
}

std::string kernel_name(std::string_view symbol) {
  constexpr std::string_view kDescriptor = ".kd";
  if (symbol.ends_with(kDescriptor)) symbol.remove_suffix(kDescriptor.size());
  return demangled(std::string(symbol));
}

}  // namespace furrow::trace
