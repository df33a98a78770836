// PLACEHOLDER
#include "core/analysis/analysis.h"
#include "core/analysis/spec.h"
namespace floplab {
std::span<const std::string_view> names_of(Verdict) {
    static constexpr std::string_view kNames[] = {"unavailable", "silent",    "unrelated",
                                                  "noisy",       "miscounts", "exact"};
    return kNames;
}
std::span<const std::string_view> names_of(Cause) {
    static constexpr std::string_view kNames[] = {"none",  "cpu",     "grows", "leak",
                                                  "scale", "promise", "other"};
    return kNames;
}
std::span<const std::string_view> names_of(MetricStatus) {
    static constexpr std::string_view kNames[] = {"exact", "approximate", "impossible", "untested"};
    return kNames;
}
const Weight* Judgement::weight_of(Kind kind) const {
    for (const Weight& weight : weights)
        if (weight.kind == kind) return &weight;
    return nullptr;
}
const Judgement* Analysis::judgement_of(const Sample&) const { return nullptr; }
Analysis analyse(const Run& run) {
    Analysis analysis;
    analysis.core_types.emplace_back();
    for (std::uint32_t i = 0; i < run.events.size(); ++i)
        analysis.judgements.push_back(
            {.event = i, .name = run.events[i].name, .pending = true, .summary = "Not judged."});
    return analysis;
}
std::optional<double> predict(const Judgement&, const Point&) { return {}; }
Prediction prediction(const Run&, const Analysis&) {
    return [](const Sample&) { return std::optional<double>(); };
}
std::string kind_text(Kind kind) { return std::string(name_of(kind.operation)); }
Spec parse_spec(std::string_view) { return {}; }
Spec read_spec(const std::filesystem::path&) { return {}; }
std::vector<SpecResult> check_spec(const Spec&, const Analysis&) { return {}; }
Table spec_table(const std::vector<SpecResult>&) { return {}; }
}  // namespace floplab
