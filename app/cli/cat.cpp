// PLACEHOLDER
#include "app/cli/command.h"
namespace floplab::cli {
Command cat_command() {
    return {.name = "cat", .run = [] { return 2; }};
}
}  // namespace floplab::cli
