#include "kernels/catalogue.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "kernels/families.h"
#include "kernels/families/portable.h"
#include "kernels/isa/architecture.h"

namespace floplab {
namespace {

using namespace kernels;

template <class... Family>
Kernel describe(const Body& body, FamilyList<Family...>) {
    static constexpr Kernel (*kDescribers[])(const Body&) = {Family::describe...};
    return kDescribers[body.family](body);
}

std::string what_is_missing(const Architecture& architecture, Features needs) {
    for (const Feature& feature : architecture.features)
        if ((needs & feature.bit) && !feature.present) return std::string("this CPU has no ") + feature.name;
    return {};
}

// One body for each kernel, width and precision: the first that this CPU can run, or else the last.
std::vector<Kernel> compiled_kernels(const Architecture& architecture) {
    std::map<std::tuple<int, int, Width, Precision>, const Body*> chosen;
    for (const BodyTable* table : architecture.tables) {
        for (const Body& body : std::span(table->rows, table->count)) {
            const Body*& choice = chosen[{body.family, body.variant, body.shape.width, body.shape.precision}];
            if (!choice || !what_is_missing(architecture, choice->needs).empty()) choice = &body;
        }
    }
    std::vector<Kernel> all;
    for (const auto& [key, choice] : chosen) {
        Body body = *choice;
        if (body.shape.bytes == 0) body.shape.bytes = architecture.scalable_bytes;
        all.push_back(describe(body, Families{}));
        all.back().unavailable = what_is_missing(architecture, body.needs);
    }
    return all;
}

std::string_view group_of(const Kernel& kernel) {
    return std::string_view(kernel.name).substr(0, kernel.name.find('/'));
}

std::vector<Kernel> all_kernels() {
    const Architecture architecture = this_architecture();
    std::vector<Kernel> all = compiled_kernels(architecture);
    for (const Kernel& kernel : architecture.own_kernels) {
        const auto last_of_group = std::ranges::find(all.rbegin(), all.rend(), group_of(kernel), group_of);
        all.insert(last_of_group.base(), kernel);
    }
    for (const auto family : {controls, math_functions, ordered_simd})
        for (Kernel& kernel : family()) all.push_back(std::move(kernel));
    return all;
}

}  // namespace

std::span<const Kernel> catalogue() {
    static const std::vector<Kernel> all = all_kernels();
    return all;
}

const Kernel* find_kernel(std::string_view name, Precision precision) {
    for (const Kernel& kernel : catalogue())
        if (kernel.precision == precision && kernel.name == name) return &kernel;
    return nullptr;
}

}  // namespace floplab
