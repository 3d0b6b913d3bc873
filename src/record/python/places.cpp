#include "record/python/places.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.h"

namespace furrow::python {
namespace {

constexpr size_t kMostLetters = 160;

bool has(std::string_view path, std::string_view part) { return path.find(part) != path.npos; }

bool is_standard(std::string_view path) {
  return path.starts_with("<frozen ") ||
         ((has(path, "/lib/python3") || has(path, "/lib64/python3")) && !has(path, "-packages/"));
}

trace::Layer layer_of_file(std::string_view path) {
  // PyTorch also runs code that it has written itself.
  if (has(path, "-packages/torch/") || has(path, "/torchinductor_") ||
      path.starts_with("<eval_with_key>"))
    return trace::Layer::kRuntime;
  return is_standard(path) ? trace::Layer::kSystem : trace::Layer::kProgram;
}

// An installer puts scripts in PREFIX/bin, and packages in PREFIX/lib/python3.N.
bool is_installed_script(std::string_view path, int minor) {
  const std::string_view folder = path.substr(0, path.rfind('/') + 1);
  if (!folder.starts_with('/') || !folder.ends_with("/bin/")) return false;
  const std::string library = fmt::format("{}../lib/python3.{}", folder, minor);
  return access(library.c_str(), F_OK) == 0 || access((library + 't').c_str(), F_OK) == 0;
}

// Code with no file, but for what a user has typed.
bool is_generated(std::string_view path) {
  constexpr std::string_view kTyped[] = {"<string>", "<stdin", "<console>", "<python-input-",
                                         "<ipython-input-"};
  return path.starts_with('<') &&
         std::ranges::none_of(kTyped, [&](auto start) { return path.starts_with(start); });
}

// Every package has an __init__.py, so such a name keeps its folder.
std::string_view short_name(std::string_view path) {
  size_t slash = path.rfind('/');
  if (slash != path.npos && slash > 0 && path.substr(slash + 1).starts_with("__"))
    slash = path.rfind('/', slash - 1);
  return path.substr(slash + 1);
}

}  // namespace

const trace::Place* Places::hold(trace::Place place) {
  if (const auto known = places_.find(place); known != places_.end()) return &*known;
  if (places_.size() >= kMostWithLines) place.line = 0;
  if (places_.size() >= kMost && !places_.contains(place))
    place = {.function = "[python]", .language = trace::Language::kPython};
  return &*places_.insert(std::move(place)).first;
}

Origin origin_of(std::string_view path, int minor) {
  if (is_standard(path)) return Origin::kStandard;
  const bool is_in_package = has(path, "/site-packages/") || has(path, "/dist-packages/");
  return is_in_package || is_generated(path) || is_installed_script(path, minor)
             ? Origin::kInstalled
             : Origin::kOwn;
}

trace::Place place_of(std::string_view name, std::string_view path) {
  const std::string file = shortened(to_utf8(short_name(path)), kMostLetters);
  return {.function = shortened(to_utf8(name), kMostLetters),
          .file = file,
          .module = file,
          .language = trace::Language::kPython,
          .layer = layer_of_file(path)};
}

}  // namespace furrow::python
