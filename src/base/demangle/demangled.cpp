#include "base/demangle/demangled.h"

#define HAVE_DECL_BASENAME 1  // or libiberty declares it again, in a way that C++ refuses
#include <demangle.h>

#include <csetjmp>

namespace furrow {
namespace {

using Demangler = int(const char*, int, demangle_callbackref, void*);

struct Demangling {
  size_t most_bytes;
  std::string text{};
  std::jmp_buf enough{};
};

// A short symbol can stand for terabytes of text, and only a jump stops a demangler.
void append_demangled(const char* part, size_t bytes, void* context) {
  auto& demangling = *static_cast<Demangling*>(context);
  demangling.text.append(part, bytes);
  if (demangling.text.size() > demangling.most_bytes) std::longjmp(demangling.enough, 1);
}

bool run_demangler(Demangler& demangler, const char* symbol, int options, Demangling& demangling) {
  if (setjmp(demangling.enough) != 0) return true;
  return demangler(symbol, options, append_demangled, &demangling) != 0;
}

std::optional<std::string> demangled(Demangler& demangler, std::string_view symbol, int options,
                                     size_t most_bytes) {
  Demangling demangling{most_bytes};
  if (!run_demangler(demangler, std::string(symbol).c_str(), options, demangling)) return {};
  return std::move(demangling.text);
}

}  // namespace

// libiberty's own limit on recursion refuses many of Eigen's and Kokkos's symbols.
std::optional<std::string> demangled_cxx(std::string_view symbol, Parameters parameters,
                                         size_t most_bytes) {
  const int options = DMGL_NO_RECURSE_LIMIT | (parameters == Parameters::kShown ? DMGL_PARAMS : 0);
  return demangled(cplus_demangle_v3_callback, symbol, options, most_bytes);
}

std::optional<std::string> demangled_rust(std::string_view symbol, size_t most_bytes) {
  return demangled(rust_demangle_callback, symbol, DMGL_NO_OPTS, most_bytes);
}

}  // namespace furrow
