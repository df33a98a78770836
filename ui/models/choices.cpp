#include "ui/models/choices.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/model/plan.h"
#include "core/model/text.h"

namespace floplab {
namespace {

std::string family_title(const std::string& family) {
    static const std::map<std::string, std::string> titles{
        {"chain", "Chains"},     {"probe", "Probes"},       {"stream", "Streams"},
        {"control", "Controls"}, {"math", "Function cost"}, {"blas", "BLAS libraries"}};
    const auto title = titles.find(family);
    return title == titles.end() ? family : title->second;
}

Choice kernel_choice(const std::vector<const KernelInfo*>& variants) {
    const auto runs = [](const KernelInfo* kernel) { return kernel->unavailable.empty(); };
    const auto first = std::ranges::find_if(variants, runs);
    const KernelInfo& kernel = first == variants.end() ? *variants.back() : **first;

    Choice choice{.name = kernel.name, .groups = split(kernel.name, "/"), .unavailable = kernel.unavailable};
    choice.label = choice.groups.back();
    choice.groups.pop_back();
    if (!choice.groups.empty()) choice.groups[0] = family_title(choice.groups[0]);
    choice.description = kernel.description;
    if (!kernel.default_sizes.empty())
        choice.description += "\nDefault sizes: " + sizes_text(kernel.default_sizes);
    for (const KernelInfo* variant : variants) {
        if (runs(variant)) choice.note = variant->formula;  // the last is the widest precision's
        if (first == variants.end()) continue;
        const std::string in =
            variant->precision == Precision::None ? "" : " in " + std::string(name_of(variant->precision));
        choice.description += !runs(variant)             ? "\nNot" + in + ": " + variant->unavailable
                              : variant->formula.empty() ? ""
                                                         : "\nFLOPs" + in + ": " + variant->formula;
        if (runs(variant) && !variant->note.empty()) choice.description += " (" + variant->note + ')';
    }
    return choice;
}

}  // namespace

std::vector<Choice> event_choices(const Survey& survey, const std::string& source) {
    const std::set<std::string> chosen(survey.chosen.begin(), survey.chosen.end());
    std::map<std::string, int> ranks;  // of groups: 2 with a default event, 1 with one that can be counted
    std::vector<Choice> choices;
    for (const Event& event : survey.events) {
        if (event.source != source) continue;
        Choice choice{.name = event.name, .label = event.name, .description = event.description};
        choice.unavailable = event.unavailable;
        if (!event.group.empty() && event.group != event.name) choice.groups = {event.group};
        if (event.name.starts_with(event.group + ':'))
            choice.label = event.name.substr(event.group.size() + 1);
        int& rank = ranks[choice.groups.empty() ? event.name : event.group];
        rank = std::max(rank, chosen.contains(event.name) ? 2 : int(event.unavailable.empty()));
        choices.push_back(std::move(choice));
    }
    std::ranges::stable_sort(choices, std::greater(), [&](const Choice& choice) {
        return ranks[choice.groups.empty() ? choice.name : choice.groups[0]];
    });
    return choices;
}

std::vector<std::string> default_events(const Survey& survey, const std::string& source) {
    if (source == survey.source) return survey.chosen;
    return source == "tracer" ? std::vector<std::string>{"tracer::FLOPS"} : std::vector<std::string>{};
}

std::vector<Choice> kernel_choices(const Survey& survey, bool has_library) {
    std::vector<std::vector<const KernelInfo*>> kernels;
    std::map<std::string, std::size_t> places;
    for (const KernelInfo& kernel : survey.kernels) {
        const auto [place, is_new] = places.try_emplace(kernel.name, kernels.size());
        if (is_new) kernels.emplace_back();
        kernels[place->second].push_back(&kernel);
    }
    std::vector<Choice> choices;
    for (const auto& variants : kernels) {
        Choice& choice = choices.emplace_back(kernel_choice(variants));
        if (choice.name == "user")
            choice.unavailable = has_library ? "" : "choose a library under Your kernel";
    }
    return choices;
}

}  // namespace floplab
