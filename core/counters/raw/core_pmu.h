#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "core/counters/raw/perf_group.h"

namespace floplab {

// A core PMU as sysfs describes it: where each term of an encoding goes, and the events that it names.
class CorePmu {
public:
    // The architecture's own layout, for a kernel that describes none.
    CorePmu();
    explicit CorePmu(const std::filesystem::path& folder);

    // "r01c7", "event=0xc7,umask=0x01", either inside "cpu/.../", or a name. None if it is none of these.
    std::optional<Encoding> encode(std::string_view name) const;
    // Its named events, and then each event code with no umask and with each single umask bit.
    std::vector<Event> walk() const;
    bool covers(int cpu) const;

private:
    struct Field {
        int word = 0;  // of Encoding::config
        std::uint64_t bits = 0;
    };

    std::optional<Encoding> encode_terms(std::string_view terms) const;

    std::uint32_t type_;
    std::vector<int> cpus_;  // empty if it covers all
    std::map<std::string, Field> fields_;
    std::map<std::string, std::string> named_;
};

// One for each kind of core; never none.
std::vector<CorePmu> core_pmus(const std::filesystem::path& devices = "/sys/bus/event_source/devices");

}  // namespace floplab
