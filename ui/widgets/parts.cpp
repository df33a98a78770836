#include "ui/widgets/parts.h"

#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QLocale>
#include <QPushButton>
#include <QSettings>

namespace floplab {
namespace {

QStringList ask(QFileDialog& dialog, const QString& name = {}) {
    QSettings settings;
    dialog.setDirectory(settings.value("folder", QDir::currentPath()).toString());
    if (!name.isEmpty()) dialog.selectFile(name);
    if (dialog.exec() != QDialog::Accepted) return {};
    settings.setValue("folder", dialog.directory().absolutePath());
    return dialog.selectedFiles();
}

}  // namespace

std::string text_of(const QLineEdit* edit) { return edit->text().trimmed().toStdString(); }

QString grouped(std::size_t count) { return QLocale(QLocale::English).toString(qulonglong(count)); }

QString counted(std::size_t count, const QString& noun) {
    return grouped(count) + ' ' + noun + (count == 1 ? "" : "s");
}

QString plain_tooltip(const QString& text) {
    if (text.isEmpty()) return {};
    return "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QLabel* plain_label(const QString& text) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

QLabel* hint_label(const QString& text) {
    auto* label = plain_label(text);
    label->setForegroundRole(QPalette::PlaceholderText);
    return label;
}

QLabel* heading_label(const QString& text) {
    auto* label = plain_label(text);
    QFont font = label->font();
    font.setBold(true);
    font.setPointSizeF(font.pointSizeF() * 1.2);
    label->setFont(font);
    return label;
}

QPushButton* push_button(const QString& text, const QString& tooltip) {
    auto* button = new QPushButton(text);
    button->setToolTip(plain_tooltip(tooltip));
    button->setAutoDefault(false);
    return button;
}

QLineEdit* line_edit(const QString& name, const QString& hint, const QString& tooltip) {
    auto* edit = new QLineEdit;
    edit->setAccessibleName(name);
    edit->setPlaceholderText(hint);
    edit->setToolTip(plain_tooltip(tooltip));
    edit->setClearButtonEnabled(true);
    return edit;
}

QString ask_save_path(QWidget* parent, const QString& title, const QString& name) {
    const QString extension = QFileInfo(name).suffix();
    QFileDialog dialog(parent, title);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    if (!extension.isEmpty()) dialog.setNameFilters({"*." + extension, "All files (*)"});
    dialog.setDefaultSuffix(extension);
    return ask(dialog, name).value(0);
}

QStringList ask_open_paths(QWidget* parent, const QString& title, const QString& filter, bool many) {
    QFileDialog dialog(parent, title, {}, filter + ";;All files (*)");
    dialog.setFileMode(many ? QFileDialog::ExistingFiles : QFileDialog::ExistingFile);
    return ask(dialog);
}

QString ask_folder(QWidget* parent, const QString& title) {
    QFileDialog dialog(parent, title);
    dialog.setFileMode(QFileDialog::Directory);
    dialog.setOption(QFileDialog::ShowDirsOnly);
    return ask(dialog).value(0);
}

}  // namespace floplab
