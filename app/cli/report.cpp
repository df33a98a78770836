// PLACEHOLDER
#include "app/cli/report.h"
#include "app/cli/command.h"
namespace floplab::cli {
std::string report_text(const Run&) { return {}; }
Command report_command() {
    return {.name = "report", .run = [] { return 2; }};
}
}  // namespace floplab::cli
