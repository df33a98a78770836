#include "ui/charts/choice_box.h"

#include <QAbstractItemView>

namespace floplab {

QComboBox* choice_box(const QString& name, const QString& tooltip, int letters) {
    auto* box = new QComboBox;
    box->setAccessibleName(name);
    box->setToolTip(tooltip);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(letters);
    return box;
}

void set_choices(QComboBox& box, const ChoiceList& choices, const QVariant& current) {
    if (box.view()->isVisible()) return;
    bool same = std::size_t(box.count()) == choices.size();
    for (int i = 0; same && i < box.count(); ++i) same = box.itemText(i) == choices[std::size_t(i)].first;
    if (!same) {
        box.clear();
        for (const auto& [text, value] : choices) box.addItem(text, value);
        box.view()->setMinimumWidth(std::min(600, box.view()->sizeHintForColumn(0) + 24));
    }
    box.setCurrentIndex(std::max(0, box.findData(current)));
}

}  // namespace floplab
