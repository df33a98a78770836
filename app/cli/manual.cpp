// PLACEHOLDER
#include "app/cli/command.h"
namespace floplab::cli {
Command manual_command() {
    return {.name = "manual", .run = [] { return 2; }};
}
}  // namespace floplab::cli
