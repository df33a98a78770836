// PLACEHOLDER
#include "app/cli/command.h"
namespace floplab::cli {
Command compare_command() {
    return {.name = "compare", .run = [] { return 2; }};
}
}  // namespace floplab::cli
