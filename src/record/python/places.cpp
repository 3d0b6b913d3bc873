#include "record/python/places.h"

#include "base/text.h"

namespace furrow::python {
namespace {

constexpr size_t kMostLetters = 160;

trace::Layer layer_of_file(std::string_view path) {
  const auto has = [&](std::string_view part) { return path.find(part) != path.npos; };
  // PyTorch also runs code that it has written itself.
  if (has("-packages/torch/") || has("/torchinductor_") || path.starts_with("<eval_with_key>"))
    return trace::Layer::kRuntime;
  const bool is_standard = path.starts_with("<frozen ") ||
                           ((has("/lib/python3") || has("/lib64/python3")) && !has("-packages/"));
  return is_standard ? trace::Layer::kSystem : trace::Layer::kProgram;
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

trace::Place place_of(std::string_view name, std::string_view path) {
  const std::string file = shortened(to_utf8(short_name(path)), kMostLetters);
  return {.function = shortened(to_utf8(name), kMostLetters),
          .file = file,
          .module = file,
          .language = trace::Language::kPython,
          .layer = layer_of_file(path)};
}

}  // namespace furrow::python
