#include "core/counters/raw/raw_source.h"

#include <sched.h>

#include <algorithm>
#include <set>

#include "core/counters/raw/core_pmu.h"

namespace floplab {
namespace {

class RawSource final : public Source {
public:
    const std::vector<Event>& events() override {
        static const std::vector<Event> all = [this] {
            std::vector<Event> listed;
            std::set<std::string> seen;
            for (const CorePmu& pmu : pmus_)
                for (Event& event : pmu.walk())
                    if (seen.insert(event.name).second) listed.push_back(std::move(event));
            return listed;
        }();
        return all;
    }

    std::optional<Event> resolve(const std::string& name) override {
        for (const CorePmu& pmu : pmus_)
            if (pmu.encode(name)) return Event{name, "raw"};
        return std::nullopt;
    }

    // Each kind of core has its own PMU, and the thread is pinned to one.
    std::unique_ptr<CounterSet> open(const std::vector<std::string>& names) override {
        const auto pmu =
            std::ranges::find_if(pmus_, [](const CorePmu& p) { return p.covers(sched_getcpu()); });
        auto group = std::make_unique<PerfGroup>();
        for (const std::string& name : names) {
            const auto encoding = pmu == pmus_.end() ? std::nullopt : pmu->encode(name);
            if (!encoding) throw CannotCount("this kind of core has no such event");
            if (const int error = group->add(*encoding)) throw CannotCount(refusal_text(error));
        }
        if (!group->is_scheduled()) throw CannotCount(refusal_text(EBUSY));
        return group;
    }

private:
    const std::vector<CorePmu> pmus_ = core_pmus();
};

}  // namespace

Source& raw_source() {
    static RawSource source;
    return source;
}

}  // namespace floplab
