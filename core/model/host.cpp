#include "core/model/host.h"

namespace floplab {

std::string source_label(const std::string& source, const Host& host) {
    if (source == "tracer") return "Tracer (no hardware counters)";
    if (source == "cat") return "Imported from CAT";
    if (source == "table") return "Imported from a table";
    std::string label = source;
    if (source == "papi") label = host.papi.empty() ? "PAPI" : "PAPI " + host.papi;
    if (source == "raw") label = "Raw perf events";
    if (!host.forced_pmu.empty() && !host.preload.empty())
        return label + " (emulated " + host.forced_pmu + " PMU)";
    if (!host.forced_pmu.empty()) return label + " (PMU forced to " + host.forced_pmu + ": may be emulated)";
    if (!host.preload.empty()) return label + " (a library is preloaded: may be emulated)";
    return label;
}

}  // namespace floplab
