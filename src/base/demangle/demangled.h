// For symbols that cannot be trusted. Each gives nothing for a symbol of another language, and cuts
// a name soon after `most_bytes`.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace furrow {

enum class Parameters : bool { kLeftOut, kShown };

// Its use of the stack grows with the symbol, of which a few thousand bytes are safe.
std::optional<std::string> demangled_cxx(std::string_view symbol, Parameters parameters,
                                         size_t most_bytes);
std::optional<std::string> demangled_rust(std::string_view symbol, size_t most_bytes);

}  // namespace furrow
