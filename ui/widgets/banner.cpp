#include "ui/widgets/banner.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

#include "ui/widgets/parts.h"

namespace floplab {

Banner::Banner(const QString& name) : label_(plain_label()), offers_(new QHBoxLayout) {
    setObjectName(name);
    setAccessibleName(name);
    auto* close = new QToolButton;
    close->setIcon(icon("close"));
    close->setAutoRaise(true);
    close->setToolTip("Hide this message");
    close->setAccessibleName(close->toolTip());
    connect(close, &QToolButton::clicked, this, &QWidget::hide);
    // A long word in a message must not widen the window.
    label_->setMinimumWidth(1);

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(38, 4, 6, 4);
    layout->addWidget(label_, 1);
    layout->addLayout(offers_);
    layout->addWidget(close);
    hide();
}

void Banner::tell(Tone tone, const QString& text, const std::vector<Offer>& offers) {
    constexpr int kLongest = 700;
    tone_ = tone;
    const QString line = text.simplified();
    label_->setText(line.size() > kLongest ? line.left(kLongest) + "…" : line);
    label_->setToolTip(line.size() > kLongest ? plain_tooltip(text) : QString());
    setAccessibleDescription(line);
    while (const std::unique_ptr<QLayoutItem> old{offers_->takeAt(0)}) {
        old->widget()->hide();
        old->widget()->deleteLater();  // its own click may have led here
    }
    for (const Offer& offer : offers) {
        auto* button = push_button(offer.title, {});
        connect(button, &QPushButton::clicked, this, [this, take = offer.take] {
            hide();
            take();
        });
        offers_->addWidget(button);
    }
    show();
    update();
}

QString Banner::text() const { return isHidden() ? QString() : label_->text(); }

void Banner::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    QColor wash = colour_of(tone_);
    wash.setAlpha(30);
    painter.fillRect(rect(), wash);
    painter.fillRect(0, height() - 1, width(), 1, palette().mid());
    icon_of(tone_).paint(&painter, 11, (height() - 18) / 2, 18, 18);
}

}  // namespace floplab
