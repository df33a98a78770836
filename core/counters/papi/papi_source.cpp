#include "core/counters/papi/papi_source.h"

#include <fmt/core.h>
#include <papi.h>

#include "core/counters/papi/papi_library.h"
#include "core/counters/raw/perf_group.h"

namespace floplab {
namespace {

[[noreturn]] void refuse(int error) {
    switch (error) {
    case PAPI_ENOEVNT: throw CannotCount(refusal_text(ENOENT));
    case PAPI_EPERM: throw CannotCount(refusal_text(EPERM));
    case PAPI_ECNFLCT:
    case PAPI_ECOUNT: throw CannotCount(refusal_text(EBUSY));
    case PAPI_EINVAL: throw CannotCount(refusal_text(EINVAL));
    default: throw CannotCount(fmt::format("PAPI: {}", PAPI_strerror(error)));
    }
}

class PapiSet final : public CounterSet {
public:
    PapiSet() {
        const auto lock = enter_papi();
        if (const int result = PAPI_create_eventset(&set_); result != PAPI_OK) refuse(result);
    }

    ~PapiSet() override {
        const auto lock = enter_papi();
        // A set whose counters cannot be read cannot be stopped either, and would block every later one.
        if (running_ && PAPI_stop(set_, values_.data()) != PAPI_OK) {
            PAPI_unregister_thread();
            PAPI_register_thread();
            return;
        }
        PAPI_cleanup_eventset(set_);
        PAPI_destroy_eventset(&set_);
    }

    void add(const std::string& name) {
        const auto lock = enter_papi();
        const auto code = papi_code(name);
        if (!code) throw CannotCount("PAPI does not accept it without more qualifiers");
        if (const int result = PAPI_add_event(set_, *code); result != PAPI_OK) refuse(result);
        values_.push_back(0);
    }

    // Start and stop, not two reads: reading a derived preset does floating-point arithmetic itself.
    void measure(Call call, std::span<std::uint64_t> counts) override {
        if (const int result = PAPI_start(set_); result != PAPI_OK) refuse(result);
        running_ = true;
        call();
        if (PAPI_stop(set_, values_.data()) != PAPI_OK)
            throw CannotCount("its counter was taken away meanwhile");
        running_ = false;
        std::copy(values_.begin(), values_.end(), counts.begin());
    }

private:
    int set_ = PAPI_NULL;
    bool running_ = false;
    std::vector<long long> values_;
};

class PapiSource final : public Source {
public:
    const std::vector<Event>& events() override {
        static const std::vector<Event> all = [] {
            std::vector<Event> listed = papi_library().presets;
            for (Event& event : papi_native_events()) listed.push_back(std::move(event));
            return listed;
        }();
        return all;
    }

    std::optional<Event> resolve(const std::string& name) override {
        if (papi_library().version.empty()) return std::nullopt;
        const auto lock = enter_papi();
        const auto code = papi_code(name);
        if (!code) return std::nullopt;
        Event event{name, "papi"};
        if (PAPI_event_info_t info; PAPI_get_event_info(*code, &info) == PAPI_OK)
            event.description = info.long_descr;
        return event;
    }

    std::unique_ptr<CounterSet> open(const std::vector<std::string>& names) override {
        if (papi_library().version.empty()) throw CannotCount("PAPI: " + papi_library().disabled);
        auto set = std::make_unique<PapiSet>();
        for (const std::string& name : names) set->add(name);
        std::vector<std::uint64_t> trial(names.size());
        set->measure({[](void*) {}}, trial);
        return set;
    }
};

}  // namespace

Source& papi_source() {
    static PapiSource source;
    return source;
}

}  // namespace floplab
