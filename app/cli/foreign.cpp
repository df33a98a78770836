// PLACEHOLDER
#include "app/cli/command.h"
namespace floplab::cli {
Command foreign_command() {
    return {.name = "foreign", .run = [] { return 2; }};
}
}  // namespace floplab::cli
