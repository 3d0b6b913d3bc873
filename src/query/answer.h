// The forms in which a query's rows are written.
#pragma once

#include <array>
#include <string_view>

#include "export/output.h"
#include "query/database.h"

namespace furrow::query {

void write_text(Query& query, exporting::Output& output);
void write_csv(Query& query, exporting::Output& output);
void write_json(Query& query, exporting::Output& output);

struct AnswerFormat {
  std::string_view name;
  void (*write)(Query&, exporting::Output&);
};

inline constexpr std::array kAnswerFormats = {
    AnswerFormat{"text", write_text},
    AnswerFormat{"csv", write_csv},
    AnswerFormat{"json", write_json},
};

}  // namespace furrow::query
