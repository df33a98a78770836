#include "ui/charts/count_plots.h"

namespace floplab {

struct CountPlots::State {};

CountPlots::CountPlots(QWidget* parent) : QWidget(parent) {}
CountPlots::~CountPlots() = default;
void CountPlots::set_run(std::shared_ptr<const Run>) {}
void CountPlots::show_events(const std::vector<std::uint32_t>&) {}
void CountPlots::set_prediction(Prediction) {}
void CountPlots::flag(const std::string&, Precision, std::uint64_t) {}
void CountPlots::data_arrived(std::shared_ptr<const Run>) {}
std::vector<Figure> CountPlots::figures() { return {}; }

}  // namespace floplab
