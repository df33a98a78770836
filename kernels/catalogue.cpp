#include "kernels/catalogue.h"

#include <algorithm>

#include "kernels/families/portable.h"
#include "kernels/machinery/forms.h"

namespace floplab {
namespace {

using namespace kernels;

// One form of each kernel: the first that this CPU can run, or else the last.
std::vector<Kernel> chosen_forms(const Architecture& architecture) {
    std::vector<Kernel> chosen;
    for (Kernel& form : compiled_forms(architecture)) {
        if (chosen.empty() || chosen.back().name != form.name || chosen.back().precision != form.precision)
            chosen.push_back(std::move(form));
        else if (!chosen.back().unavailable.empty())
            chosen.back() = std::move(form);
    }
    return chosen;
}

std::string_view group_of(const Kernel& kernel) {
    return std::string_view(kernel.name).substr(0, kernel.name.find('/'));
}

std::vector<Kernel> all_kernels() {
    const Architecture architecture = this_architecture();
    std::vector<Kernel> all = chosen_forms(architecture);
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
