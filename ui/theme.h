// Colours and icons, light and dark.
#pragma once

#include <QColor>
#include <QIcon>

namespace floplab {

enum class Theme : std::uint8_t { System, Light, Dark };
enum class Tone : std::uint8_t { Neutral, Info, Good, Warning, Bad };

void apply_theme(Theme theme);
bool is_dark();

// Strong enough for text on the present theme.
QColor colour_of(Tone tone);
// An element of resources/icons.svg. It follows the theme.
QIcon icon(const QString& name, Tone tone = Tone::Neutral);
// A sign for the tone, so that it does not rest on colour alone.
QIcon icon_of(Tone tone);
QIcon app_icon();

}  // namespace floplab
