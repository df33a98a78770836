// PLACEHOLDER
#include "core/counters/tracer/tracer.h"
namespace floplab {
std::string tracer_unavailable() { return "not built"; }
Work trace(Call) { throw CannotCount("not built"); }
Source& tracer_source() {
    static struct : Source {
        std::vector<Event> none;
        const std::vector<Event>& events() override { return none; }
        std::unique_ptr<CounterSet> open(const std::vector<std::string>&) override {
            throw CannotCount("not built");
        }
    } s;
    return s;
}
}  // namespace floplab
