// PLACEHOLDER
#include "app/cli/command.h"
namespace floplab::cli {
Command peak_command() {
    return {.name = "peak", .run = [] { return 2; }};
}
}  // namespace floplab::cli
