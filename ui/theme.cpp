#include "ui/theme.h"

#include <QApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPixmapCache>
#include <QSvgRenderer>
#include <QToolTip>

#include "ui/flat_style.h"

namespace floplab {
namespace {

struct Shades {
    QRgb window, base, stripe, button, text, quiet, disabled, line, accent;
};
constexpr Shades kLight{0xf3f4f7, 0xffffff, 0xf7f8fb, 0xfcfcfd, 0x1c2128,
                        0x5b6470, 0x9aa1ab, 0xc9ced6, 0x1f66cc};
constexpr Shades kDark{0x272b32, 0x1b1e23, 0x21252b, 0x343942, 0xe4e7ec,
                       0xa0a8b4, 0x6d7581, 0x4a515d, 0x3574d4};

QPalette palette_of(const Shades& shades) {
    QPalette palette(QColor(shades.button), QColor(shades.window));
    palette.setColor(QPalette::Base, shades.base);
    palette.setColor(QPalette::AlternateBase, shades.stripe);
    palette.setColor(QPalette::ToolTipBase, shades.base);
    palette.setColor(QPalette::PlaceholderText, shades.quiet);
    palette.setColor(QPalette::Mid, shades.line);
    palette.setColor(QPalette::Highlight, shades.accent);
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, shades.accent);
    for (const auto role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, shades.text);
        palette.setColor(QPalette::Disabled, role, shades.disabled);
    }
    return palette;
}

class TintedIcon : public QIconEngine {
public:
    TintedIcon(QString name, Tone tone) : name_(std::move(name)), tone_(tone) {}

    QIconEngine* clone() const override { return new TintedIcon(name_, tone_); }

    void paint(QPainter* painter, const QRect& box, QIcon::Mode mode, QIcon::State state) override {
        painter->drawPixmap(box, pixmap(box.size() * painter->device()->devicePixelRatioF(), mode, state));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QColor colour = colour_of(state == QIcon::On && tone_ == Tone::Neutral ? Tone::Info : tone_);
        if (mode == QIcon::Disabled)
            colour = QApplication::palette().color(QPalette::Disabled, QPalette::Text);
        if (mode == QIcon::Selected) colour = Qt::white;
        const int side = std::min(size.width(), size.height());
        const QString key = name_ + colour.name() + QString::number(side);
        QPixmap picture;
        if (side <= 0 || QPixmapCache::find(key, &picture)) return picture;
        picture = QPixmap(side, side);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        QSvgRenderer(QString(":/icons.svg")).render(&painter, name_, picture.rect());
        painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
        painter.fillRect(picture.rect(), colour);
        painter.end();
        QPixmapCache::insert(key, picture);
        return picture;
    }

private:
    QString name_;
    Tone tone_;
};

}  // namespace

void apply_theme(Theme theme) {
    if (!dynamic_cast<FlatStyle*>(QApplication::style())) QApplication::setStyle(new FlatStyle);
    if (theme == Theme::System) {
        QApplication::setPalette(QPalette());  // back to the system's own
        theme = is_dark() ? Theme::Dark : Theme::Light;
    }
    QApplication::setPalette(palette_of(theme == Theme::Dark ? kDark : kLight));
    QToolTip::setPalette(QApplication::palette());
}

bool is_dark() { return QApplication::palette().color(QPalette::Window).lightness() < 128; }

QColor colour_of(Tone tone) {
    constexpr QRgb kOnLight[] = {kLight.quiet, kLight.accent, 0x1a7f45, 0xa86400, 0xc62d2d};
    constexpr QRgb kOnDark[] = {kDark.quiet, 0x74aaff, 0x5ccf8a, 0xf0b84d, 0xff7f78};
    return (is_dark() ? kOnDark : kOnLight)[std::size_t(tone)];
}

QIcon icon(const QString& name, Tone tone) { return QIcon(new TintedIcon(name, tone)); }

QIcon icon_of(Tone tone) {
    constexpr const char* kNames[] = {"neutral", "info", "good", "warning", "bad"};
    return icon(kNames[std::size_t(tone)], tone);
}

QIcon app_icon() {
    QPixmap picture(256, 256);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    QSvgRenderer(QString(":/floplab.svg")).render(&painter);
    painter.end();
    return picture;
}

}  // namespace floplab
