#include <tbb/parallel_pipeline.h>

#include "core/analysis/analysis.h"
#include "core/analysis/gemm_table.h"
#include "core/analysis/peak_table.h"
#include "core/analysis/sample_table.h"
#include "core/io/export.h"
#include "core/io/table_formats.h"

namespace floplab {
namespace {

constexpr std::size_t kRowsInAChunk = 4096;
constexpr std::size_t kChunksInFlight = 16;

void write_samples(const Run& run, const Prediction& predict, const Write& write) {
    write(table_csv({sample_columns(), {}}));
    std::span<const Sample> left = run.samples;
    const auto cut = [&](tbb::flow_control& flow) {
        const auto chunk = left.first(std::min(left.size(), kRowsInAChunk));
        left = left.subspan(chunk.size());
        if (chunk.empty()) flow.stop();
        return chunk;
    };
    const auto format = [&](std::span<const Sample> chunk) {
        std::string text;
        std::vector<Cell> row;
        for (const Sample& sample : chunk) {
            sample_row(run, sample, predict, row);
            append_csv_row(text, row);
        }
        return text;
    };
    using tbb::filter_mode;
    tbb::parallel_pipeline(
        kChunksInFlight,
        tbb::make_filter<void, std::span<const Sample>>(filter_mode::serial_in_order, cut) &
            tbb::make_filter<std::span<const Sample>, std::string>(filter_mode::parallel, format) &
            tbb::make_filter<std::string, void>(filter_mode::serial_in_order, write));
}

}  // namespace

void export_csv(const Run& run, const std::filesystem::path& path, Existing existing) {
    if (run.samples.empty() && !run.gemms.empty())
        return write_file(path, existing, table_csv(gemm_table(run)));
    if (run.samples.empty() && !run.peaks.empty())
        return write_file(path, existing, table_csv(peak_table(run)));
    const Analysis analysis = analyse(run);
    write_file(path, existing,
               [&](const Write& write) { write_samples(run, prediction(run, analysis), write); });
}

}  // namespace floplab
