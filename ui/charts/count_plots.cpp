#include "ui/charts/count_plots.h"

#include <QTimer>
#include <QVBoxLayout>
#include <bit>

#include "core/plot/thinning.h"
#include "ui/charts/figure_view.h"
#include "ui/charts/picker_bar.h"

namespace floplab {
namespace {

constexpr int kFrameMilliseconds = 12;
// More could not be told apart.
constexpr std::size_t kMostEvents = 12;
// Reading this many takes about 10 ms, so the window stays live while a huge run is read.
constexpr std::size_t kSamplesInFrame = 60'000;

}  // namespace

struct CountPlots::State {
    std::vector<std::uint32_t> wanted_events() const {
        if (!run || !events.empty())
            return {events.begin(), events.begin() + std::ptrdiff_t(std::min(events.size(), kMostEvents))};
        if (run->samples.empty()) return {};
        return {run->samples[0].event};
    }

    void refresh(std::size_t limit) {
        timer.stop();
        if (std::exchange(restart, false) || tracks.events() != wanted_events()) {
            tracks = Tracks(wanted_events(), bar->expected());
            successor.reset();
            outdated = false;
            turns_behind = 0;
        }
        // Reading starts again only once it has caught up, or a stream of predictions would never let it.
        if (!successor && std::exchange(outdated, false)) successor.emplace(tracks.events(), bar->expected());
        if (run && successor && successor->read(*run, predict, limit / 2))
            tracks = *std::exchange(successor, std::nullopt);
        const bool caught_up = !run || tracks.read(*run, predict, limit);
        if (run && (!caught_up || successor || outdated)) timer.start(0);

        // Drawing takes longer the more has been read, so a huge run is drawn ever more rarely on the way.
        turns_behind = caught_up ? 0 : turns_behind + 1;
        if (!caught_up && !std::has_single_bit(turns_behind)) return;

        Figure figure = bar->figure_of(tracks.all(), caught_up);
        if (run) figure.origin = origin_of(*run, tracks.events());
        if (events.size() > kMostEvents)
            figure.notes.insert(figure.notes.begin(), "Only the first " + std::to_string(kMostEvents) +
                                                          " of the selected events are plotted.");
        view->set_empty_text(!run || run->events.empty()
                                 ? "Press Run to see counts against their expected curves."
                             : run->end ? "This run has no counts of this event."
                                        : "No counts of this event have arrived yet.");
        view->set_figure(std::move(figure));
    }

    void refresh_soon(int milliseconds) {
        if (!timer.isActive() || timer.remainingTime() > milliseconds) timer.start(milliseconds);
    }

    std::vector<std::string> describe(const PlotSeries& series, const Dot& dot) const {
        if (!run || dot.sample >= run->samples.size()) return {series.name};
        return sample_lines(*run, dot.sample, tracks, predict,
                            dots_between(*series.dots, dot.x, dot.x).size() > 1);
    }

    std::shared_ptr<const Run> run;
    std::vector<std::uint32_t> events;
    Prediction predict;
    Tracks tracks;
    // With a new prediction, the old tracks stay on show, and grow, until these have caught up.
    std::optional<Tracks> successor;
    bool outdated = false;
    bool restart = false;
    unsigned turns_behind = 0;
    QTimer timer;
    PickerBar* bar = new PickerBar;
    FigureView* view = new FigureView("Plots of raw and normalised counts");
};

CountPlots::CountPlots(QWidget* parent) : QWidget(parent), state_(std::make_unique<State>()) {
    State& state = *state_;
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    column->addWidget(state.bar);
    column->addWidget(state.view, 1);

    state.timer.setSingleShot(true);
    state.timer.setTimerType(Qt::PreciseTimer);
    state.view->set_describe(
        [&state](const PlotSeries& series, const Dot& dot) { return state.describe(series, dot); });
    connect(&state.timer, &QTimer::timeout, this, [&state] { state.refresh(kSamplesInFrame); });
    connect(state.bar, &PickerBar::picked, this, [&state] { state.refresh_soon(0); });
    connect(state.bar, &PickerBar::expected_picked, this, [&state] {
        state.restart = true;
        state.refresh_soon(0);
    });
    connect(state.view, &FigureView::dot_clicked, this, [this](const Dot& dot) {
        if (state_->run && dot.sample < state_->run->samples.size()) Q_EMIT sample_clicked(dot.sample);
    });
    connect(state.view, &FigureView::dot_double_clicked, this, [&state](const Dot& dot) {
        if (state.run && dot.sample < state.run->samples.size())
            state.bar->pick_kernel(state.run->point_of(state.run->samples[dot.sample]).kernel);
    });
    state.refresh(0);
}

CountPlots::~CountPlots() = default;

void CountPlots::set_run(std::shared_ptr<const Run> run) {
    state_->run = std::move(run);
    state_->events.clear();
    state_->predict = {};
    state_->restart = true;
    state_->bar->reset();
    state_->view->set_figure({});
    state_->view->reset_view();
    state_->refresh_soon(0);
}

void CountPlots::show_events(const std::vector<std::uint32_t>& events) {
    if (events == state_->events) return;
    state_->events = events;
    if (state_->wanted_events() != state_->tracks.events()) {
        state_->bar->flag({});
        state_->view->reset_view();
    }
    state_->refresh_soon(0);
}

void CountPlots::set_prediction(Prediction prediction) {
    state_->outdated |= prediction || state_->predict;
    state_->predict = std::move(prediction);
    state_->refresh_soon(kFrameMilliseconds);
}

void CountPlots::flag(const std::string& kernel, Precision precision, std::uint64_t n) {
    state_->bar->flag(Landmark{kernel, precision, n});
    state_->refresh_soon(kFrameMilliseconds);
}

void CountPlots::data_arrived(std::shared_ptr<const Run> run) {
    state_->run = std::move(run);
    state_->refresh_soon(kFrameMilliseconds);
}

std::vector<Figure> CountPlots::figures() {
    while (state_->timer.isActive()) state_->refresh(-1);
    return state_->view->figures();
}

}  // namespace floplab
