// PLACEHOLDER
#include "app/cli/command.h"
namespace floplab::cli {
Command report_command() {
    return {.name = "report", .run = [] { return 2; }};
}
}  // namespace floplab::cli
