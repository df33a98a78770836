// PLACEHOLDER
#include "app/cli/command.h"
namespace floplab::cli {
Command import_command() {
    return {.name = "import", .run = [] { return 2; }};
}
}  // namespace floplab::cli
