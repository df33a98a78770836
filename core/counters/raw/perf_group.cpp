#include "core/counters/raw/perf_group.h"

#include <fmt/core.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <cstring>

namespace floplab {
namespace {

// The words that a read returns before the counts.
enum ReplyWord : std::uint8_t { kMembers, kTimeEnabled, kTimeRunning, kFirstCount };

}  // namespace

int PerfGroup::add(const Encoding& encoding) {
    perf_event_attr attributes{};
    attributes.size = sizeof attributes;
    attributes.type = encoding.type;
    attributes.config = encoding.config[0];
    attributes.config1 = encoding.config[1];
    attributes.config2 = encoding.config[2];
    attributes.read_format =
        PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attributes.disabled = attributes.pinned = members_.empty();
    attributes.exclude_kernel = attributes.exclude_hv = 1;
    const long leader = members_.empty() ? -1 : members_[0].get();
    Descriptor member(
        static_cast<int>(syscall(SYS_perf_event_open, &attributes, 0L, -1L, leader, PERF_FLAG_FD_CLOEXEC)));
    if (!member) return errno;
    members_.push_back(std::move(member));
    reply_.resize(kFirstCount + members_.size());
    return 0;
}

void PerfGroup::measure(Call call, std::span<std::uint64_t> counts) {
    const int leader = members_[0].get();
    if (ioctl(leader, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP) != 0 ||
        ioctl(leader, PERF_EVENT_IOC_ENABLE, 0) != 0)
        throw CannotCount(refusal_text(errno));
    call();
    ioctl(leader, PERF_EVENT_IOC_DISABLE, 0);
    const std::span bytes = std::as_writable_bytes(std::span(reply_));
    if (read(leader, bytes.data(), bytes.size()) != std::ssize(bytes) ||
        reply_[kTimeRunning] != reply_[kTimeEnabled])
        throw CannotCount("it was not scheduled on a counter the whole time");
    std::copy(reply_.begin() + kFirstCount, reply_.end(), counts.begin());
}

bool PerfGroup::is_scheduled() {
    std::vector<std::uint64_t> counts(members_.size());
    try {
        measure({[](void*) {}}, counts);
        return true;
    } catch (const CannotCount&) {
        return false;
    }
}

int probe_pmu() {
    PerfGroup group;
    if (const int error = group.add({PERF_TYPE_HARDWARE, {PERF_COUNT_HW_INSTRUCTIONS}})) return error;
    return group.is_scheduled() ? 0 : EBUSY;
}

std::string refusal_text(int error) {
    switch (error) {
    case ENOENT:
    case ENODEV:
    case ENOSYS:
    case EOPNOTSUPP: return "the kernel offers no counter for it (no PMU, or not on this CPU)";
    case EACCES:
    case EPERM: return "permission denied (see perf_event_paranoid)";
    case EBUSY:
    case ENOSPC: return "too few counters are free";
    case EINVAL: return "the kernel refused it: it needs more counters or qualifiers";
    default: return fmt::format("perf_event_open: {}", std::strerror(error));
    }
}

}  // namespace floplab
