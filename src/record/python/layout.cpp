#include "record/python/layout.h"

#include <cstring>

namespace furrow::python {
namespace {

constexpr Layout k39 = {
    .runtime = {32},
    .interpreter = {0, 8, 816},
    .thread = {8, 176, 24, 0},
    .cframe = {},
    .frame = {24, 32, 104, 0, 0, 48, 0},
    .code = {36, 40, 104, 112, 48, 120, 0, 0},
    .object = {8, 16, 24, 32},
    .text = {32, 2, 48, 72},
    .naming = {56, 16, 48, 104, 168, 264, 32},
    .minor = 9,
};

constexpr Layout k310 = {
    .runtime = {32},
    .interpreter = {0, 8, 816},
    .thread = {8, 176, 24, 48},
    .cframe = {0, 8},
    .frame = {24, 32, 96, 0, 0, 48, 0},
    .code = k39.code,
    .object = k39.object,
    .text = k39.text,
    .naming = {56, 48, 72, 40, 168, 264, 32},
    .minor = 10,
};

constexpr Layout k311 = {
    .runtime = {40},
    .interpreter = {0, 16, 848},
    .thread = {8, 152, 0, 56},
    .cframe = {8, 16},
    .frame = {48, 32, 56, 68, 64, 0, 0},
    .code = {48, 72, 112, 128, 184, 136, 0, 0},
    .object = k39.object,
    .text = k39.text,
    .naming = {},
    .minor = 11,
};

constexpr Layout k312 = {
    .runtime = {40},
    .interpreter = {0, 72, 312},
    .thread = {8, 136, 0, 56},
    .cframe = {0, 8},
    .frame = {8, 0, 56, 70, 64, 0, 0},
    .code = {48, 68, 112, 128, 192, 136, 92, 0},
    .object = k39.object,
    .text = {32, 2, 40, 56},
    .naming = {},
    .minor = 12,
};

// The index of the word at which each group of `_Py_DebugOffsets` starts.
struct Groups {
  size_t interpreter, thread, frame, code, object, type, bytes, text;
  size_t gc, collecting;  // these two are single words
};
constexpr Groups kGroups313 = {6, 19, 28, 34, 44, 46, 64, 67, 10, 72};
constexpr Groups kGroups314 = {6, 22, 31, 39, 50, 52, 74, 77, 11, 82};

std::optional<Layout> published_layout(uint16_t minor, const Groups& at,
                                       std::span<const uint64_t, kPublishedWords> words) {
  if (std::memcmp(words.data(), "xdebugpy", 8) != 0) return {};
  bool is_sane = true;
  const auto word = [&](size_t index, int plus = 0, int most = 512) {
    const int offset = static_cast<uint16_t>(words[index]) + plus;
    is_sane = is_sane && words[index] <= UINT16_MAX && offset >= 0 && offset <= most;
    return static_cast<uint16_t>(offset);
  };
  constexpr uint16_t kNone = 0;
  const bool has_copies = minor >= 14 && words[2] != 0;
  // What is not published lies at a fixed distance from something that is.
  const Layout layout = {
      .runtime = {word(5, 0, UINT16_MAX)},
      .interpreter = {word(at.interpreter + 2, 0, UINT16_MAX),
                      word(at.interpreter + 3, 0, UINT16_MAX),
                      word(at.gc, word(at.collecting, 0, UINT16_MAX), UINT16_MAX)},
      .thread = {.next = word(at.thread + 2),
                 .pthread = word(at.thread + 5),
                 .frame = word(at.thread + 4),
                 .cframe = kNone},
      .cframe = {},
      .frame = {.previous = word(at.frame + 1),
                .code = word(at.frame + 2),
                .instruction = word(at.frame + 3),
                .entry = word(at.frame + 5),
                .stack_top = minor == 13 ? word(at.frame + 3, 8) : kNone,
                .globals = kNone,
                .copy = has_copies ? word(at.frame + 7) : kNone},
      .code = {.flags = word(at.code + 6, -4),
               .first_line = word(at.code + 5),
               .file = word(at.code + 1),
               .name = word(at.code + 3),
               .bytecode = word(at.code + 9),
               .lines = word(at.code + 4),
               .version = word(at.code + 5, 24),
               .copies = has_copies ? word(at.code + 10) : kNone},
      .object = {.type = word(at.object + 1),
                 .size = word(at.bytes + 1),
                 .type_name = word(at.type + 1),
                 .bytes = word(at.bytes + 2)},
      .text = {.state = word(at.text + 1),
               .kind_bit = has_copies ? uint16_t{8} : uint16_t{2},
               .ascii = word(at.text + 3),
               .compact = word(at.text + 3, 16)},
      .naming = {},
      .minor = minor,
  };
  return is_sane ? std::optional(layout) : std::nullopt;
}

}  // namespace

std::optional<Layout> layout_of(int minor, std::span<const uint64_t, kPublishedWords> published) {
  switch (minor) {
    case 9: return k39;
    case 10: return k310;
    case 11: return k311;
    case 12: return k312;
    case 13: return published_layout(13, kGroups313, published);
    case 14: return published_layout(14, kGroups314, published);
    default: return {};
  }
}

}  // namespace furrow::python
