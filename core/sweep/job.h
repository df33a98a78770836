// Jobs: the work of a sweep or a scan, and running it.
#pragma once

#include <string>
#include <vector>

#include "core/model/run.h"
#include "core/sweep/passes.h"
#include "kernels/kernel.h"

namespace floplab {

struct Task {
    const Kernel* kernel = nullptr;
    std::vector<std::uint64_t> sizes;
    int repeats = 1;
    bool trace = false;  // fill Reading::executed; always done for a foreign kernel or one with no formula
};

// One pass over some tasks, on one CPU.
struct Job {
    int cpu = 0;
    Pass pass;
    std::string stage;
    std::vector<Task> tasks;
};

// What every kind of measurement is given. Its header has been delivered, and its end will be.
struct Context {
    const Plan& plan;
    const Run& earlier;  // what a resumed run already has; else empty
    const Sink& sink;
    const StopFlag& stop;
    bool skip_unfinished = false;  // fail, rather than try again, what `earlier` was cut in
};

// Runs each CPU's jobs in order, and all CPUs at once. Delivers Start, Batch and Progress records, the last
// with fractions from `from` to `to`. A size that `earlier` has for the same stage, events and CPU is left
// out.
void run_jobs(const std::vector<Job>& jobs, const Context& context, double from = 0, double to = 1);

}  // namespace floplab
