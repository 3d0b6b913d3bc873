#include "import/input.h"

#include <zlib.h>

#include <algorithm>

#include "base/error.h"

namespace furrow::import {

Input::Input(const std::filesystem::path& path) : file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) throw Error("{}", reason());
  std::error_code error;
  bytes_ = std::filesystem::file_size(path, error);
  gzbuffer(file_.get(), 1 << 16);
}

size_t Input::read(std::span<char> buffer) {
  const size_t count = gzfread(buffer.data(), 1, buffer.size(), file_.get());
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_ERRNO) throw Error("{}", reason());
  return count;
}

bool Input::is_packed() const { return gzdirect(file_.get()) == 0; }

bool Input::is_broken() const {
  int error = Z_OK;
  gzerror(file_.get(), &error);
  return error != Z_OK;
}

double Input::fraction_read() const {
  return std::min(static_cast<double>(gzoffset(file_.get())) / static_cast<double>(bytes_ + 1),
                  1.0);
}

}  // namespace furrow::import
