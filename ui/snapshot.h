#pragma once

#include <memory>

#include "core/analysis/analysis.h"

namespace floplab {

// A run at one moment, with what was found in it. Neither changes again, so any thread may read them.
struct Snapshot {
    std::shared_ptr<const Run> run;            // null if none is open
    std::shared_ptr<const Analysis> analysis;  // may be of an earlier moment; null until there is one

    // It keeps both alive. Unset without an analysis.
    Prediction predict() const {
        if (!analysis) return {};
        return [kept = *this, predict = prediction(*run, *analysis)](const Sample& sample) {
            return predict(sample);
        };
    }
};

}  // namespace floplab
