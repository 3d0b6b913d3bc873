#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace furrow::import {

class Recording;

// One of other tools' formats. Each folder here defines one, and job/formats.cpp lists them.
struct Format {
  std::string_view name;  // as in "imported from ..."
  // `start` is the file's first bytes, unpacked. It may open the file, and must not throw.
  bool (*recognises)(const std::filesystem::path& file, std::string_view start);
  // Throws an Error, whose message follows "cannot import FILE: ", only if nothing can be read.
  void (*read)(const std::filesystem::path& file, Recording& recording);
  // The files and folders beside it that are read too.
  std::vector<std::filesystem::path> (*companions)(const std::filesystem::path& file) = nullptr;
};

}  // namespace furrow::import
