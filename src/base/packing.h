// Values as bytes, for another process of the same program. Nothing here is a stored format.
#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>
#include <string>
#include <string_view>

namespace furrow {

std::string pack(const auto&... values) {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive{bytes}(values...);
  return std::move(bytes).str();
}

void unpack(std::string_view bytes, auto&... values) {
  std::istringstream in{std::string(bytes)};
  cereal::BinaryInputArchive{in}(values...);
}

}  // namespace furrow
