// Ranks wait, in any call, for one that has more to do.
#include "analysis/diagnose/findings/late_ranks.h"

namespace furrow::analysis::kinds {

extern const Kind rank_imbalance = {"Uneven work among ranks", find_extra_work,
                                    &Accounts::rank_capacity};

}  // namespace furrow::analysis::kinds
