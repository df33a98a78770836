#include "ui/panels/details_panel.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QEvent>
#include <QGuiApplication>
#include <QPushButton>
#include <QTextBrowser>
#include <algorithm>
#include <set>

#include "core/model/text.h"
#include "ui/models/verdict_tables.h"
#include "ui/widgets/parts.h"

namespace floplab {
namespace {

// Every text from a run passes through here.
QString escaped(std::string_view text) { return qt_text(text).toHtmlEscaped().replace('\n', "<br>"); }

QString coloured(Tone tone, const QString& html) {
    return "<span style='color:" + colour_of(tone).name() + "'>" + html + "</span>";
}

QString paragraph(const QString& html) {
    return html.isEmpty() ? html : "<p style='margin-top:0; margin-bottom:8px'>" + html + "</p>";
}

QString section(const QString& title, const QString& html) {
    return html.isEmpty() ? html : paragraph("<b>" + coloured(Tone::Neutral, title) + "</b><br>" + html);
}

QString title(const std::string& name, Tone tone, std::string_view state) {
    return paragraph("<b>" + escaped(name) + (state.empty() ? "" : "<br>" + coloured(tone, escaped(state))) +
                     "</b>");
}

QString code(const std::string& text) { return text.empty() ? QString() : "<tt>" + escaped(text) + "</tt>"; }

QString small_cell(const QString& style, std::string_view text) {
    return "<td " + style + "><small><nobr>" + escaped(text) + "</nobr></small></td>";
}

// A row for each precision and width that the event counts, and a column for each operation.
QString weight_grid(const Judgement& judgement) {
    std::set<std::pair<Precision, Width>> shapes;
    for (const Weight& weight : judgement.weights)
        if (is_basic(weight.kind.operation) && weight.value != 0)
            shapes.emplace(weight.kind.precision, weight.kind.width);
    if (shapes.empty() || !judgement.responds()) return {};

    QString html =
        "<b>" + coloured(Tone::Neutral, "One instruction counts as") +
        "</b><table width='100%' cellspacing='1' cellpadding='1' style='margin-bottom:8px'><tr><td></td>";
    for (const Operation operation : kBasicOperations)
        html += small_cell("align='center'", name_of(operation));
    for (const auto& [precision, width] : shapes) {
        html +=
            "</tr><tr>" + small_cell({}, std::string(name_of(precision)) + ' ' + std::string(name_of(width)));
        for (const Operation operation : kBasicOperations) {
            const Weight* weight = judgement.weight_of({operation, precision, width});
            const QColor fill = weight ? heat_of(*weight) : Qt::transparent;
            html += small_cell("align='center' style='background-color:" + fill.name(QColor::HexArgb) + "'",
                               weight ? cell_text(weight->value) : "");
        }
    }
    return html + "</tr></table>";
}

QString judgement_html(const Judgement& judgement, const std::string& description,
                       const std::string& origin) {
    const Evidence evidence = judgement.evidence.value_or(Evidence{});
    const auto list = [](const std::vector<std::string>& phrases) { return escaped(joined(phrases, "; ")); };
    return title(judgement.name, tone_of(judgement), verdict_text(judgement)) +
           paragraph(escaped(judgement.summary)) + section("Where it shows", escaped(evidence.text)) +
           section("To repeat it", code(evidence.command)) +
           paragraph(escaped(joined(judgement.remarks, " "))) + weight_grid(judgement) +
           section("Also counts", list(judgement.also_counts)) + section("Misses", list(judgement.misses)) +
           section("Checked on", list(judgement.checked)) +
           section("Not tested", list(judgement.not_tested)) +
           section("Its own description", escaped(description)) + section("Measured with", escaped(origin));
}

}  // namespace

DetailsPanel::DetailsPanel()
    : text_(new QTextBrowser),
      copy_(push_button("Copy", "Copy these details as text.")),
      report_(push_button("Report…",
                          "Write a web page with every finding, to send to a colleague or the vendor.")) {
    text_->setAccessibleName("Details");
    text_->setOpenLinks(false);
    text_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    text_->setTabChangesFocus(true);
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    text_->document()->setDocumentMargin(8);

    auto* buttons = new QHBoxLayout;
    buttons->addStretch();
    buttons->addWidget(report_);
    buttons->addWidget(copy_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(4);
    layout->addWidget(text_);
    layout->addLayout(buttons);
    connect(copy_, &QPushButton::clicked, this,
            [this] { QGuiApplication::clipboard()->setText(text_->toPlainText()); });
    connect(report_, &QPushButton::clicked, this, &DetailsPanel::report_requested);
}

void DetailsPanel::show_judgement(const Judgement& judgement, const Event& event, const Host& host) {
    const std::string origin = source_label(event.source, host) + (host.cpu.empty() ? "" : " on " + host.cpu);
    present([judgement, description = event.description,
             origin] { return judgement_html(judgement, description, origin); },
            judgement.faulty());
}

void DetailsPanel::show_metric(const Metric& metric) {
    const auto compose = [metric] {
        return title(metric.name, tone_of(metric), name_of(metric.status)) +
               paragraph(code(metric.formula).replace(" + ", "<br>+&nbsp;")) +
               paragraph(escaped(metric.reason)) +
               section("Passes needed", metric.passes > 0 ? QString::number(metric.passes) : QString());
    };
    present(compose, false);
}

void DetailsPanel::show_choice(const Choice& choice) {
    const auto compose = [choice] {
        return title(choice.name, Tone::Warning, choice.unavailable.empty() ? "" : "not available") +
               paragraph(escaped(choice.unavailable)) + paragraph(escaped(choice.description));
    };
    present(compose, false);
    shows_choice_ = true;
}

void DetailsPanel::show_hint(const QString& hint) {
    present([hint] { return coloured(Tone::Neutral, hint.toHtmlEscaped()); }, false);
    copy_->hide();
}

void DetailsPanel::present(std::function<QString()> compose, bool faulty) {
    compose_ = std::move(compose);
    shows_choice_ = false;
    copy_->show();
    report_->setVisible(faulty);
    // While a run grows, the same text must not lose the user's place in it.
    if (const QString html = compose_(); html != shown_) text_->setHtml(shown_ = html);
}

void DetailsPanel::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange && compose_) text_->setHtml(shown_ = compose_());
    QWidget::changeEvent(event);
}

}  // namespace floplab
