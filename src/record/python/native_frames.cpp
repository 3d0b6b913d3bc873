#include "record/python/native_frames.h"

#include <algorithm>

namespace furrow::python {
namespace {

constexpr size_t kMostCLibraries = 16;

bool is_c_library(std::string_view name) {
  constexpr std::string_view kStarts[] = {"libc.so", "libc-2.",    "libm.so",
                                          "libm-2.", "libpthread", "[vdso]"};
  return std::ranges::any_of(kStarts, [&](auto start) { return name.starts_with(start); });
}

}  // namespace

std::span<const NativeFrame> NativeFrames::of(const unwind::Stack& stack) {
  frames_.clear();
  for (auto each = stack.frames.rbegin(); each != stack.frames.rend(); ++each)
    frames_.push_back(classify(*each));
  return frames_;
}

NativeFrame NativeFrames::classify(const unwind::Frame& frame) {
  if (!frame.module) return {&frame};
  if (frame.module == module_) {
    const Part part = binary_.parts.at(frame.address);
    if (part == Part::kPlumbing && !binary_.code.holds(frame.address)) return {&frame};
    return {&frame, Owner::kInterpreter, part};
  }
  for (const auto& [module, parts] : c_library_)
    if (module == frame.module) return {&frame, Owner::kCLibrary, parts.at(frame.address)};

  const std::string_view name = file_name(frame.module->path());
  if (is_c_library(name) && c_library_.size() < kMostCLibraries) {
    c_library_.emplace_back(frame.module, parts_of_c_library(frame.module->file()));
    return classify(frame);
  }
  return {&frame, name.starts_with("ld-") ? Owner::kLoader : Owner::kOther};
}

}  // namespace furrow::python
