#include "ui/charts/picker_bar.h"

#include <QCheckBox>
#include <QHBoxLayout>

#include "ui/charts/choice_box.h"
#include "ui/widgets/parts.h"

namespace floplab {
namespace {

ChoiceList kernel_items(const std::vector<std::string>& kernels) {
    ChoiceList items{{"All kernels", QString()}};
    std::map<std::string, std::size_t> members;
    const auto family_of = [](const std::string& kernel) { return kernel.substr(0, kernel.find('/') + 1); };
    for (const std::string& kernel : kernels) ++members[family_of(kernel)];
    for (const auto& [family, count] : members)
        if (!family.empty() && count > 1 && count < kernels.size())
            items.emplace_back(qt_text(family + "*"), qt_text(family));
    for (const std::string& kernel : kernels) items.emplace_back(qt_text(kernel), qt_text(kernel));
    return items;
}

}  // namespace

PickerBar::PickerBar(QWidget* parent)
    : QWidget(parent),
      kernel_(choice_box("Kernel to plot",
                         "Which kernels to plot. Double-click a point to see its kernel alone.")),
      precision_(choice_box("Precision to plot", "Which precisions to plot")),
      expected_(choice_box("Expected curve", "What the expected curve counts: all FLOPs, or one operation")),
      divisor_(choice_box(
          "Lower plot",
          "What the lower plot divides by: the expected count, or what the event's weights predict")),
      log_x_(new QCheckBox("Log n")),
      log_y_(new QCheckBox("Log count")) {
    log_x_->setToolTip("Sizes on a logarithmic axis");
    log_y_->setToolTip("Counts on a logarithmic axis, with a place of its own for 0");
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(4, 3, 4, 3);
    row->setSpacing(4);
    row->addWidget(kernel_, 120);
    row->addWidget(precision_, 112);
    row->addWidget(expected_, 145);
    row->addWidget(divisor_, 130);
    for (QComboBox* box : {kernel_, precision_, expected_, divisor_}) box->setMaximumWidth(200);
    row->addStretch(1);
    row->addWidget(log_x_);
    row->addWidget(log_y_);

    ChoiceList expectations{{"Expect: auto", int(Expected::Automatic)}};
    for (const Expected kind : {Expected::Flops, Expected::Add, Expected::Sub, Expected::Mul, Expected::Div,
                                Expected::Sqrt, Expected::Fma})
        expectations.emplace_back("Expect: " + qt_text(plural_of(kind)), int(kind));
    set_choices(*expected_, expectations, {});
    figure_of({});

    connect(kernel_, &QComboBox::activated, this,
            [this] { pick_kernel(kernel_->currentData().toString().toStdString()); });
    connect(precision_, &QComboBox::activated, this, [this](int index) {
        picks_.precision =
            index == 0 ? std::nullopt : std::optional(Precision(precision_->currentData().toInt()));
        Q_EMIT picked();
    });
    connect(expected_, &QComboBox::activated, this, [this] {
        picks_.divisor = Divisor::Expected;
        Q_EMIT expected_picked();
    });
    connect(divisor_, &QComboBox::activated, this, [this](int index) {
        picks_.divisor = Divisor(index);
        Q_EMIT picked();
    });
    for (const auto& [box, pick] : {std::pair(log_x_, &picks_.log_x), std::pair(log_y_, &picks_.log_y)})
        connect(box, &QCheckBox::clicked, this, [this, log = pick](bool on) {
            *log = on;
            Q_EMIT picked();
        });
}

void PickerBar::offer(std::span<const Track> tracks, bool complete) {
    const ChoiceList kernels = kernel_items(kernels_of(tracks));
    std::set<Precision> present;
    for (const Track& track : tracks) present.insert(track.precision);
    ChoiceList precisions{{"All precisions", -1}};
    for (const Precision precision : present)
        precisions.emplace_back(qt_text(name_of(precision)), int(precision));

    if (complete && !tracks.empty()) {
        if (!std::ranges::count(kernels, QVariant(qt_text(picks_.kernel)), &ChoiceList::value_type::second))
            picks_.kernel.clear();
        if (picks_.precision && !present.contains(*picks_.precision)) picks_.precision.reset();
    }
    set_choices(*kernel_, kernels, qt_text(picks_.kernel));
    set_choices(*precision_, precisions, picks_.precision ? int(*picks_.precision) : -1);
}

Figure PickerBar::figure_of(std::span<const Track> tracks, bool complete) {
    offer(tracks, complete);
    CountFigure made = count_figure(tracks, picks_);
    ChoiceList divisors{{"Raw / expected", int(Divisor::Expected)}};
    if (made.predicted) divisors.emplace_back("Raw / predicted", int(Divisor::Predicted));
    set_choices(*divisor_, divisors, int(made.divisor));
    log_x_->setChecked(made.figure.x.log);
    log_x_->setEnabled(made.figure.categories.empty());
    log_y_->setChecked(made.figure.panels[0].y.log);
    setEnabled(!tracks.empty());
    return tracks.empty() ? Figure() : std::move(made.figure);
}

Expected PickerBar::expected() const { return Expected(expected_->currentData().toInt()); }

void PickerBar::pick_kernel(const std::string& kernel) {
    picks_.kernel = kernel;
    Q_EMIT picked();
}

void PickerBar::flag(std::optional<Landmark> place) {
    if (place && !place->kernel.starts_with(picks_.kernel)) picks_.kernel.clear();
    if (place && picks_.precision != place->precision) picks_.precision.reset();
    picks_.flagged = std::move(place);
}

void PickerBar::reset() {
    picks_ = {};
    expected_->setCurrentIndex(0);
}

}  // namespace floplab
