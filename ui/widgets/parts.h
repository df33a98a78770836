// Small parts that every page is built from. None of them reads its text as rich text.
#pragma once

#include <QStringList>
#include <string>
#include <string_view>

class QLabel;
class QLineEdit;
class QPushButton;
class QWidget;

namespace floplab {

inline QString qt_text(std::string_view text) {
    return QString::fromUtf8(text.data(), qsizetype(text.size()));
}
// What is typed in it, without the spaces around.
std::string text_of(const QLineEdit* edit);
// "1,200"
QString grouped(std::size_t count);
// "1 event", "1,200 events".
QString counted(std::size_t count, const QString& noun);
// Qt guesses whether a tooltip is HTML. This one wraps, and shows `text` as it is.
QString plain_tooltip(const QString& text);

// It wraps, and its text can be selected.
QLabel* plain_label(const QString& text = {});
// The same in a quieter colour, for hints and empty states.
QLabel* hint_label(const QString& text = {});
// The same in a larger, bold type.
QLabel* heading_label(const QString& text = {});
QPushButton* push_button(const QString& text, const QString& tooltip);
// `hint` is shown while it is empty.
QLineEdit* line_edit(const QString& name, const QString& hint, const QString& tooltip = {});

// These start in the folder that was last used, and return nothing if the user cancels.
// `name` is the file to offer, such as "plot.png"; its extension is added if the user leaves it out.
QString ask_save_path(QWidget* parent, const QString& title, const QString& name);
// `filter` is as in QFileDialog: "Runs (*.floplab)".
QStringList ask_open_paths(QWidget* parent, const QString& title, const QString& filter, bool many);
QString ask_folder(QWidget* parent, const QString& title);

}  // namespace floplab
