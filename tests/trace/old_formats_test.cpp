#include "trace/read/known_names.h"

#include <gmock/gmock.h>

#include "common/model/operations.h"

namespace furrow::trace {
namespace {

TEST(OldFormats, GiveOpenMpTheRolesOfItsTable) {
  for (const OperationSpec& spec : rows::kAll) {
    if (spec.domain != Domain::kOpenMp) continue;
    const auto info =
        std::make_shared<OperationInfo>(OperationInfo{"openmp",
                                                      std::string(spec.op),
                                                      std::string(spec.kind),
                                                      spec.shape,
                                                      {spec.arg_count(), OperationInfo::Arg()}});
    Label label;
    label.operation = info;
    infer_role(label, *info);
    EXPECT_EQ(std::pair(info->role, info->detail), std::pair(spec.role, spec.detail))
        << spec.op << ' ' << spec.kind;
  }
}

TEST(OldFormats, KeepBracketsInAFilesName) {
  EXPECT_EQ(place_in("f (a (copy).c:7)"),
            (Place{.function = "f", .file = "a (copy).c", .line = 7}));
}

TEST(OldFormats, FindThePlaceInItsText) {
  for (const Place& place : {Place{"A::operator()", "a.c", 42}, Place{"", "a.c", 42},
                             Place{"(anonymous namespace)::f", "", 0, "libstdc++.so.6", 0x1a2b},
                             Place{"", "", 0, "a (copy).so", 0x10}, Place{"f (no line)"}}) {
    EXPECT_EQ(place_in(place.text()), place) << place.text();
  }
}

}  // namespace
}  // namespace furrow::trace
