#include "app/cli/command.h"

namespace floplab::cli {

std::vector<Command> all_commands() {
    return {doctor_command(),  events_command(), kernels_command(), run_command(),
            scan_command(),    report_command(), export_command(),  import_command(),
            compare_command(), merge_command(),  peak_command(),    gemm_command(),
            cat_command(),     serve_command(),  foreign_command(), manual_command()};
}

}  // namespace floplab::cli
