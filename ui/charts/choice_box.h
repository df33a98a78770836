// Drop-down lists that stay narrow, and whose choices can change while a run grows.
#pragma once

#include <QComboBox>
#include <vector>

namespace floplab {

using ChoiceList = std::vector<std::pair<QString, QVariant>>;  // the text and the value of each

// `letters` is its least width.
QComboBox* choice_box(const QString& name, const QString& tooltip, int letters = 3);
// Selects the one whose value is `current`, else the first. A list that is open is left as it is.
void set_choices(QComboBox& box, const ChoiceList& choices, const QVariant& current);

}  // namespace floplab
