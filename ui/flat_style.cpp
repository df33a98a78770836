#include "ui/flat_style.h"

#include <QPainter>
#include <QStyleOption>
#include <algorithm>

namespace floplab {
namespace {

QColor faint(QColor colour, int alpha) {
    colour.setAlpha(alpha);
    return colour;
}

void draw_box(QPainter& painter, const QRect& box, const QColor& outline, const QColor& fill) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(outline);
    painter.setBrush(fill);
    painter.drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3);
    painter.restore();
}

QRect bottom_edge(const QRect& box, int thickness = 1) {
    return {box.left(), box.bottom() + 1 - thickness, box.width(), thickness};
}

QRect right_edge(const QRect& box) { return {box.right(), box.top(), 1, box.height()}; }

void draw_button(QPainter& painter, const QStyleOption& option) {
    const QPalette& palette = option.palette;
    const bool enabled = option.state & QStyle::State_Enabled;
    const bool raised = !(option.state & QStyle::State_AutoRaise);
    const bool down = option.state & (QStyle::State_Sunken | QStyle::State_On);
    const bool focused = option.state.testFlags(QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange);
    const auto* button = qstyleoption_cast<const QStyleOptionButton*>(&option);
    const bool takes_enter = enabled && button && button->features & QStyleOptionButton::DefaultButton;
    const QColor accent = palette.color(QPalette::Active, QPalette::Highlight);
    if (raised)
        draw_box(painter, option.rect, palette.mid().color(),
                 enabled ? palette.button().color() : Qt::transparent);
    const int wash = down ? 45 : enabled && (option.state & QStyle::State_MouseOver) ? 20 : 0;
    draw_box(painter, option.rect, focused || takes_enter ? accent : Qt::transparent, faint(accent, wash));
}

// A scroll bar has no arrows, so its handle travels the whole length.
QRect scroll_bar_part(const QStyleOptionSlider& bar, QStyle::SubControl part) {
    constexpr qint64 kShortestHandle = 28;
    const bool level = bar.orientation == Qt::Horizontal;
    const int length = level ? bar.rect.width() : bar.rect.height();
    const qint64 whole = std::max<qint64>(1, qint64(bar.maximum) - bar.minimum + bar.pageStep);
    const int handle =
        int(std::min<qint64>(length, std::max(kShortestHandle, qint64(length) * bar.pageStep / whole)));
    const int start = QStyle::sliderPositionFromValue(bar.minimum, bar.maximum, bar.sliderPosition,
                                                      length - handle, bar.upsideDown);
    const auto span = [&](int from, int to) {
        return level ? QRect(from, 0, to - from, bar.rect.height())
                     : QRect(0, from, bar.rect.width(), to - from);
    };
    switch (part) {
    case QStyle::SC_ScrollBarGroove: return bar.rect;
    case QStyle::SC_ScrollBarSlider: return span(start, start + handle);
    case QStyle::SC_ScrollBarSubPage: return span(0, start);
    case QStyle::SC_ScrollBarAddPage: return span(start + handle, length);
    default: return {};
    }
}

void draw_scroll_bar(QPainter& painter, const QStyleOptionSlider& bar) {
    const bool touched = bar.state & (QStyle::State_MouseOver | QStyle::State_Sunken);
    painter.fillRect(bar.rect, bar.palette.base());
    draw_box(painter, scroll_bar_part(bar, QStyle::SC_ScrollBarSlider).adjusted(2, 2, -2, -2),
             Qt::transparent, faint(bar.palette.placeholderText().color(), touched ? 200 : 120));
}

}  // namespace

void FlatStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option,
                                   QPainter* painter, const QWidget* widget) const {
    if (const auto* bar = qstyleoption_cast<const QStyleOptionSlider*>(option);
        bar && control == CC_ScrollBar)
        return draw_scroll_bar(*painter, *bar);
    if (const auto* button = qstyleoption_cast<const QStyleOptionToolButton*>(option)) {
        QStyleOptionToolButton plain = *button;
        plain.features &= ~QStyleOptionToolButton::HasMenu;  // Fusion's arrow is a speck in the corner
        return QProxyStyle::drawComplexControl(control, &plain, painter, widget);
    }
    QProxyStyle::drawComplexControl(control, option, painter, widget);
}

QRect FlatStyle::subControlRect(ComplexControl control, const QStyleOptionComplex* option, SubControl part,
                                const QWidget* widget) const {
    const auto* bar = qstyleoption_cast<const QStyleOptionSlider*>(option);
    return bar && control == CC_ScrollBar ? scroll_bar_part(*bar, part)
                                          : QProxyStyle::subControlRect(control, option, part, widget);
}

int FlatStyle::pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const {
    return metric == PM_ScrollBarExtent ? 11 : QProxyStyle::pixelMetric(metric, option, widget);
}

void FlatStyle::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                            const QWidget* widget) const {
    const QRect box = option->rect;
    const QPalette& palette = option->palette;
    switch (element) {
    case CE_ToolBar:
        return painter->fillRect(option->state & State_Horizontal ? bottom_edge(box) : right_edge(box),
                                 palette.mid());
    case CE_HeaderSection:
        painter->fillRect(right_edge(box).adjusted(0, 4, 0, -4), palette.mid());
        [[fallthrough]];
    case CE_HeaderEmptyArea: return painter->fillRect(bottom_edge(box), palette.mid());
    case CE_HeaderLabel:
        if (const auto* header = qstyleoption_cast<const QStyleOptionHeader*>(option);
            header && !(header->textAlignment & Qt::AlignHCenter)) {
            QStyleOptionHeader padded = *header;  // in line with the cells below it
            padded.rect.adjust(4, 0, -4, 0);
            return QProxyStyle::drawControl(element, &padded, painter, widget);
        }
        return QProxyStyle::drawControl(element, option, painter, widget);
    case CE_TabBarTabShape:
        if (option->state & State_MouseOver) painter->fillRect(box, faint(palette.highlight().color(), 20));
        if (option->state & State_Selected) painter->fillRect(bottom_edge(box, 3), palette.highlight());
        return;
    default: QProxyStyle::drawControl(element, option, painter, widget);
    }
}

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                              const QWidget* widget) const {
    const QPalette& palette = option->palette;
    const QColor outline =
        option->state & State_HasFocus ? palette.highlight().color() : palette.mid().color();
    switch (element) {
    case PE_PanelButtonCommand: return draw_button(*painter, *option);
    case PE_PanelScrollAreaCorner: return painter->fillRect(option->rect, palette.base());
    case PE_FrameLineEdit:
    case PE_Frame: return draw_box(*painter, option->rect, outline, Qt::transparent);
    case PE_IndicatorCheckBox:
        if (const auto* button = qstyleoption_cast<const QStyleOptionButton*>(option);
            button && palette.window().color().lightness() < 128) {
            QStyleOptionButton lighter = *button;
            lighter.palette.setBrush(QPalette::Window,
                                     palette.placeholderText());  // Fusion derives the outline from it
            return QProxyStyle::drawPrimitive(element, &lighter, painter, widget);
        }
        [[fallthrough]];
    default: QProxyStyle::drawPrimitive(element, option, painter, widget);
    }
}

QSize FlatStyle::sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& size,
                                  const QWidget* widget) const {
    const QSize room = type == CT_ItemViewItem ? QSize(0, 3)
                       : type == CT_PushButton ? QSize(8, 0)
                                               : QSize(0, 0);
    return QProxyStyle::sizeFromContents(type, option, size, widget) + room;
}

int FlatStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                         QStyleHintReturn* more) const {
    if (hint == SH_DialogButtonBox_ButtonsHaveIcons || hint == SH_EtchDisabledText) return 0;
    return QProxyStyle::styleHint(hint, option, widget, more);
}

}  // namespace floplab
