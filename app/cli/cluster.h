// Scanning under mpirun or srun. This program links no MPI: the part that does is a program of its own.
#pragma once

#include <optional>

#include "app/cli/terminal.h"

namespace floplab::cli {

// None unless this process is one of several ranks. Otherwise it takes its part in the scan, and gives the
// exit code. Throws Error if the MPI part is not installed.
std::optional<int> scan_on_cluster(const Plan& plan, const Output& output, bool every_node);

}  // namespace floplab::cli
