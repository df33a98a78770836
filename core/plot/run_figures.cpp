#include "core/plot/run_figures.h"

#include "core/model/error.h"

namespace floplab {

std::vector<Figure> all_figures(const Run&, const std::vector<std::string>&) {
    throw Error("Nothing to plot.");
}

}  // namespace floplab
