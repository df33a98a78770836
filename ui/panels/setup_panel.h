#pragma once

#include <QWidget>
#include <array>

#include "core/model/plan.h"
#include "core/model/survey.h"
#include "ui/home.h"
#include "ui/widgets/picker.h"

class QCheckBox;
class QComboBox;
class QFormLayout;
class QSettings;
class QSpinBox;

namespace floplab {

// What to measure: the source, events, kernels, precisions, sizes, repeats and CPUs.
class SetupPanel : public QWidget {
    Q_OBJECT

public:
    SetupPanel();

    // What is ticked stays ticked if the machine has it. Null while it is being asked.
    void set_survey(const Survey* survey);
    // Ticks and fills in what the plan names.
    void set_plan(const Plan& plan);
    // Also makes `user` the one ticked kernel.
    void set_kernel_library(const QString& path);
    // False if the user cancels.
    bool ask_for_library();
    void focus_events() { events_->focus_search(); }
    void focus_kernels() { kernels_->focus_search(); }
    // The page that the ticked kernels belong on.
    Home home() const { return home_of({.kernels = surveyed_ ? kernels_->ticked() : wanted_kernels_}); }
    // With their precisions, sizes and repeats. A page that brings its own kernels obeys none of these.
    void show_kernels(bool shown);
    // For the tool bar to take.
    QComboBox* source_box() const { return source_; }

    // These throw Error for what cannot be measured as it stands.
    Plan sweep_plan() const;
    Plan scan_plan(bool thorough) const;
    // Gives a page's sweep the ticked events, unless it names its own.
    Plan with_events(Plan plan) const;

    void remember(QSettings& settings) const;
    // Takes effect with the first survey.
    void restore(const QSettings& settings);

Q_SIGNALS:
    void highlighted(const floplab::Choice& choice);
    void run_requested();

private:
    std::string source() const;
    void list_events();
    void list_kernels();
    void add_encodings();
    void hint_sizes();

    Survey survey_;
    std::vector<std::string> typed_events_;
    // Ticks that wait for a survey.
    std::vector<std::string> wanted_events_, wanted_kernels_;
    std::string wanted_source_;
    bool surveyed_ = false;

    QComboBox* source_;
    Picker* events_;
    Picker* kernels_;
    QLineEdit* encoding_;
    std::array<QCheckBox*, kPrecisions.size()> precisions_{};
    QLineEdit* sizes_;
    QSpinBox* repeats_;
    QLineEdit* cpus_;
    QLineEdit* library_;
    QFormLayout* form_;
};

}  // namespace floplab
