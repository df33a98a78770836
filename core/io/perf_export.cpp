// PLACEHOLDER
#include "core/io/export.h"
#include "core/model/error.h"
namespace floplab {
void export_perf(const Run&, const std::filesystem::path&, Existing) { throw Error("Not built."); }
}  // namespace floplab
