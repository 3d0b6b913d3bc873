// The forms in which a query's rows are written.
#pragma once

#include <array>

#include "output/output.h"
#include "output/query/database.h"

namespace furrow::query {

void write_text(Query& query, output::Output& output);
void write_csv(Query& query, output::Output& output);
void write_json(Query& query, output::Output& output);

inline constexpr std::array kAnswerFormats = {
    output::Format{"text", write_text},
    output::Format{"csv", write_csv},
    output::Format{"json", write_json},
};

}  // namespace furrow::query
