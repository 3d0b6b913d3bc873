#include "output/report/page.h"

// The assembler copies the file in, which is far quicker than compiling it as a literal.
asm(".pushsection .rodata\n"
    "furrow_page_html:\n"
    ".incbin \"" FURROW_PAGE_HTML
    "\"\n"
    ".byte 0\n"
    ".popsection");

extern "C" [[gnu::visibility("hidden")]] const char furrow_page_html[];

namespace furrow::report {

std::string_view page_template() { return furrow_page_html; }

}  // namespace furrow::report
