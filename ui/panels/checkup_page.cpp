#include "ui/panels/checkup_page.h"

#include <QGridLayout>
#include <QLabel>
#include <QPushButton>
#include <algorithm>

#include "ui/theme.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table_panel.h"

namespace floplab {
namespace {

Table facts_table(const std::vector<std::pair<std::string, const Host*>>& hosts) {
    constexpr std::pair<const char*, std::string Host::*> kFacts[] = {{"Name", &Host::name},
                                                                      {"CPU", &Host::cpu},
                                                                      {"Architecture", &Host::architecture},
                                                                      {"Revision", &Host::revision},
                                                                      {"Microcode", &Host::microcode},
                                                                      {"Kernel", &Host::kernel},
                                                                      {"PAPI", &Host::papi},
                                                                      {"PMU", &Host::pmu},
                                                                      {"Forced PMU", &Host::forced_pmu},
                                                                      {"Preloaded", &Host::preload},
                                                                      {"Compiler", &Host::compiler},
                                                                      {"FlopLab", &Host::floplab}};
    Table table{{{"fact", "Fact"}}, {}};
    for (const auto& [title, host] : hosts) table.columns.push_back({title, title});
    for (const auto& [name, fact] : kFacts) {
        std::vector<Cell> row{name};
        for (const auto& [title, host] : hosts) row.emplace_back(host->*fact);
        if (std::any_of(row.begin() + 1, row.end(), [](const Cell& cell) { return cell != Cell(""); }))
            table.rows.push_back(std::move(row));
    }
    return table;
}

}  // namespace

CheckupPage::CheckupPage()
    : title_(heading_label()), findings_(new QWidget), facts_(new TablePanel("Machines")) {
    auto* again = push_button(
        "Check again", "Ask the machine again, after you have changed a setting. FlopLab changes none.");
    connect(again, &QPushButton::clicked, this, &CheckupPage::check_requested);
    findings_->setAccessibleName("Check-up");

    auto* layout = new QGridLayout(this);
    layout->addWidget(title_, 0, 0);
    layout->addWidget(again, 0, 1);
    layout->addWidget(findings_, 1, 0, 1, 2);
    layout->addWidget(facts_, 2, 0, 1, 2);
    layout->setColumnStretch(0, 1);
    layout->setRowStretch(2, 1);
}

void CheckupPage::show_machines(const Survey* survey, const Run* run) {
    constexpr std::size_t kMostHosts = 16;
    std::vector<std::pair<std::string, const Host*>> hosts;
    if (survey) hosts.emplace_back("The machine that Run measures", &survey->host);
    for (std::size_t i = 0; run && i < std::min(run->hosts.size(), kMostHosts); ++i)
        hosts.emplace_back(i == 0 ? "The run on show" : "Its host " + std::to_string(i + 1), &run->hosts[i]);
    facts_->set_table(facts_table(hosts));

    title_->setText(survey ? "Check-up of " + qt_text(survey->host.name)
                           : "The machine has not answered yet");
    qDeleteAll(findings_->findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
    delete findings_->layout();
    auto* grid = new QGridLayout(findings_);
    grid->setColumnStretch(2, 1);
    grid->setSpacing(10);
    int row = 0;
    for (const Finding& finding : survey ? survey->checkup : std::vector<Finding>()) {
        auto* sign = new QLabel;
        sign->setPixmap(icon_of(finding.ok ? Tone::Good : Tone::Warning).pixmap(18));
        sign->setAccessibleName(finding.ok ? "In order" : "Missing");
        grid->addWidget(sign, row, 0, Qt::AlignTop);
        grid->addWidget(hint_label(qt_text(finding.layer)), row, 1, Qt::AlignTop);
        grid->addWidget(
            plain_label(qt_text(finding.detail + (finding.fix.empty() ? "" : "\nFix: " + finding.fix))),
            row++, 2);
    }
}

}  // namespace floplab
