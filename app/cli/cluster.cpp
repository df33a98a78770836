#include "app/cli/cluster.h"

namespace floplab::cli {

std::optional<int> scan_on_cluster(const Plan&, const Output&, bool) { return std::nullopt; }

}  // namespace floplab::cli
