#include "record/symbols/function_name.h"

#include <algorithm>
#include <cctype>
#include <optional>

#include "base/demangle/demangled.h"
#include "base/text.h"

namespace furrow::symbols {
namespace {

using Name = std::optional<std::string>;

constexpr size_t kMostNameBytes = 4096;
// A Fortran program's own name is in no symbol.
constexpr std::string_view kMainProgram = "MAIN";

// Dots may be part of a symbol in Rust's older scheme, which ends in a hash and an E.
Name rust_name(std::string_view symbol) {
  if (symbol.starts_with("_R")) {
    return demangled_rust(symbol.substr(0, symbol.find('.')), kMostNameBytes);
  }
  constexpr std::string_view kHash = "17h0123456789abcdefE";
  const size_t hash = symbol.rfind(kHash.substr(0, 3));
  if (!symbol.starts_with("_ZN") || hash == std::string_view::npos) return {};
  return demangled_rust(symbol.substr(0, hash + kHash.size()), kMostNameBytes);
}

Name cxx_name(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return {};
  // This mostly cuts only the parameters, which are not read.
  constexpr size_t kMostSymbolBytes = 2048;
  const Name name =
      demangled_cxx(symbol.substr(0, kMostSymbolBytes), Parameters::kLeftOut, kMostNameBytes);
  return name ? Name(replaced(*name, "[abi:cxx11]", "")) : name;
}

bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }

// Flang puts a capital before each part: Module, Submodule, host Function, Procedure.
Name flang_name(std::string_view symbol) {
  if (symbol == "_QQmain") return std::string(kMainProgram);
  if (!symbol.starts_with("_Q")) return {};
  symbol.remove_prefix(2);
  std::string name;
  while (!symbol.empty()) {
    const char tag = symbol[0];
    if (std::string_view("MSFP").find(tag) == std::string_view::npos) return {};
    const std::string_view part(symbol.begin() + 1,
                                std::find_if(symbol.begin() + 1, symbol.end(), is_capital));
    if (tag != 'S' && !part.empty()) name.append(name.empty() ? "" : "::").append(part);
    symbol.remove_prefix(part.size() + 1);
    if (tag == 'P' && symbol.empty()) return name;
  }
  return {};
}

// Fortran's own names are in lower case, which tells them from C's that look alike.
Name module_procedure(std::string_view symbol, std::string_view start, std::string_view joint,
                      std::string_view end) {
  if (!symbol.starts_with(start)) return {};
  symbol.remove_prefix(start.size());
  if (!symbol.ends_with(end)) return {};
  symbol.remove_suffix(end.size());
  const size_t at = symbol.find(joint);
  if (at == 0 || at == std::string_view::npos || symbol.starts_with('_')) return {};
  const std::string_view module = symbol.substr(0, at);
  const std::string_view procedure = symbol.substr(at + joint.size());
  if (procedure.empty() || std::ranges::any_of(module, is_capital)) return {};
  return std::string(module.substr(0, module.find('.'))).append("::").append(procedure);
}

std::string_view without_suffix(std::string_view symbol) {
  // gfortran joins a submodule to its module with a dot.
  const size_t joint = symbol.starts_with("__") ? symbol.find("_MOD_") : std::string_view::npos;
  return symbol.substr(0, symbol.find_first_of(".@", joint == std::string_view::npos ? 0 : joint));
}

Name unmangled(std::string_view symbol) {
  if (Name name = rust_name(symbol)) return name;
  symbol = without_suffix(symbol);
  if (Name name = cxx_name(symbol)) return name;
  if (Name name = flang_name(symbol)) return name;
  if (Name name = module_procedure(symbol, "__", "_MOD_", "")) return name;  // gfortran
  return module_procedure(symbol, "", "_mp_", "_");                          // Intel
}

}  // namespace

std::string function_name(std::string_view symbol) {
  if (Name name = unmangled(symbol)) return std::move(*name);
  symbol = without_suffix(symbol).substr(0, kMostNameBytes);
  return std::string(symbol == "MAIN__" || symbol == "MAIN_" ? kMainProgram : symbol);
}

bool is_mangled(std::string_view symbol) { return unmangled(symbol).has_value(); }

bool is_rusts(std::string_view symbol) { return rust_name(symbol).has_value(); }

bool is_outlined(std::string_view symbol) {
  return symbol.find("._omp_") != std::string_view::npos ||
         symbol.find(".omp_") != std::string_view::npos;
}

}  // namespace furrow::symbols
