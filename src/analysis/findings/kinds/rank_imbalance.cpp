// Ranks wait, in any call, for one that has more to do.
#include "analysis/findings/late_ranks.h"

namespace furrow::analysis::kinds {

extern const Kind rank_imbalance = {"Uneven work among ranks", suspect_extra_work,
                                    &Ledger::rank_capacity};

}  // namespace furrow::analysis::kinds
