// PLACEHOLDER
#include "app/cli/command.h"
namespace floplab::cli {
Command gemm_command() {
    return {.name = "gemm", .run = [] { return 2; }};
}
}  // namespace floplab::cli
