#include "ui/panels/dialogs.h"

#include <QComboBox>
#include <QCompleter>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>

#include "kernels/catalogue.h"
#include "ui/widgets/parts.h"

namespace floplab {
namespace {

// An explanation, some fields, and a button that waits for the fields that must be filled.
class Form : public QDialog {
public:
    Form(QWidget* parent, const QString& title, const QString& explanation)
        : QDialog(parent), rows(new QFormLayout(this)) {
        setWindowTitle(title);
        setMinimumWidth(480);
        rows->addRow(plain_label(explanation));
    }

    bool ask(const QString& verb, const QList<QLineEdit*>& required) {
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
        QPushButton* accept = buttons->addButton(verb, QDialogButtonBox::AcceptRole);
        rows->addRow(buttons);
        accept->setDefault(true);  // only once it is in the dialog, or Enter would cancel
        const auto check = [=] {
            const auto blank = [](const QLineEdit* edit) { return text_of(edit).empty(); };
            accept->setEnabled(std::none_of(required.begin(), required.end(), blank));
        };
        for (const QLineEdit* edit : required) connect(edit, &QLineEdit::textChanged, this, check);
        check();
        connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        resize(minimumWidth(), heightForWidth(minimumWidth()));
        return exec() == Accepted;
    }

    QFormLayout* rows;
};

QLineEdit* kernel_edit() {
    QStringList names;
    for (const Kernel& kernel : catalogue()) names << qt_text(kernel.name);
    names.removeDuplicates();
    QLineEdit* edit = line_edit("Kernel", "such as gemm");
    auto* completer = new QCompleter(names, edit);
    completer->setFilterMode(Qt::MatchContains);
    completer->setCaseSensitivity(Qt::CaseInsensitive);
    edit->setCompleter(completer);
    return edit;
}

}  // namespace

std::optional<Machine> ask_machine(QWidget* parent, const Machine& last) {
    Form form(
        parent, "Measure on another machine",
        "FlopLab runs floplab-cli there through your own ssh, with your keys and configuration. It opens no "
        "port and stores no secret. “ssh HOST” must work without asking for a password.");
    QLineEdit* host = line_edit("Host", "board1 or user@board1", "As you would give it to ssh.");
    QLineEdit* program = line_edit("Program", "floplab-cli", "Its name or its path on that machine.");
    host->setText(qt_text(last.ssh));
    host->selectAll();
    program->setText(qt_text(last.program));
    form.rows->addRow("&Host", host);
    form.rows->addRow("&Program", program);
    if (!form.ask("Connect", {host, program})) return std::nullopt;
    return Machine{text_of(host), text_of(program)};
}

std::optional<ImportOptions> ask_import_options(QWidget* parent, const ImportIncomplete& missing) {
    Form form(parent, "What was measured?",
              "The table has sizes and counts. To judge them, FlopLab also needs to know:");
    QLineEdit* event = line_edit("Event", "such as PAPI_DP_OPS");
    QLineEdit* kernel = kernel_edit();
    auto* precision = new QComboBox;
    precision->setAccessibleName("Precision");
    for (const Precision each : kPrecisions) precision->addItem(qt_text(name_of(each)));
    precision->setCurrentText("double");
    form.rows->addRow("&Event", event);
    form.rows->addRow("&Kernel", kernel);
    form.rows->addRow("&Precision", precision);
    form.rows->setRowVisible(event, missing.needs_event);
    form.rows->setRowVisible(kernel, missing.needs_kernel);
    form.rows->setRowVisible(precision, missing.needs_precision);

    QList<QLineEdit*> required;
    if (missing.needs_event) required << event;
    if (missing.needs_kernel) required << kernel;
    if (!form.ask("Import", required)) return std::nullopt;
    ImportOptions options{text_of(event), text_of(kernel)};
    if (missing.needs_precision) options.precision = kPrecisions[std::size_t(precision->currentIndex())];
    return options;
}

Fate ask_fate(QWidget* parent, const std::vector<Document>& unsaved, bool can_save, bool can_keep) {
    constexpr int kMostListed = 8;
    QStringList unsaved_titles;
    for (const Document& document : unsaved) unsaved_titles << document.title;
    const bool several = unsaved_titles.size() > 1;
    QMessageBox box(QMessageBox::NoIcon, several ? "Unsaved runs" : "Unsaved run", {}, QMessageBox::Cancel,
                    parent);
    box.setTextFormat(Qt::PlainText);
    box.setText(several ? QString("%1 runs are not saved:\n\n").arg(unsaved_titles.size()) +
                              unsaved_titles.mid(0, kMostListed).join('\n') +
                              (unsaved_titles.size() > kMostListed ? "\n…" : "")
                        : unsaved_titles[0] + " is not saved.");
    const QPushButton* discard = box.addButton("&Discard", QMessageBox::DestructiveRole);
    QPushButton* keep = can_keep ? box.addButton("&Keep for next time", QMessageBox::AcceptRole) : nullptr;
    QPushButton* save = can_save ? box.addButton("&Save…", QMessageBox::AcceptRole) : nullptr;
    box.setDefaultButton(keep   ? keep
                         : save ? save
                                : static_cast<QPushButton*>(box.button(QMessageBox::Cancel)));
    box.exec();
    const QAbstractButton* clicked = box.clickedButton();
    if (!clicked) return Fate::Cancel;
    return clicked == discard ? Fate::Discard
           : clicked == keep  ? Fate::Keep
           : clicked == save  ? Fate::Save
                              : Fate::Cancel;
}

}  // namespace floplab
