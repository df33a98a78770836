#include "ui/charts/picture.h"

#include "core/model/error.h"

namespace floplab {

Pictures draw_pictures(const std::vector<Figure>&) { return {}; }
void draw_pictures(std::vector<Figure>, QObject*, std::function<void(Pictures)> done) { done({}); }
void write_png(const Pictures&, const std::filesystem::path&, Existing) { throw Error("Nothing to plot."); }

}  // namespace floplab
