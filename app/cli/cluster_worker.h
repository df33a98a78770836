#pragma once

#include <deque>
#include <future>
#include <mutex>
#include <optional>

#include "app/cli/cluster_talk.h"
#include "app/cli/terminal.h"
#include "app/mpi/ranks.h"

namespace floplab::cli {

// A rank's measuring side. Jobs run on a thread of their own, so that it can always answer.
class Worker {
public:
    Worker(Ranks& ranks, Output output);
    ~Worker();

    void take(const std::string& message);
    // Sends what has been measured, and starts the next job. Call it when no message waits.
    void tick();
    // Set once there is nothing more to do.
    std::optional<Ending> ending() const { return ending_; }

private:
    std::string scan_share(const Plan& plan);
    std::string check_cores(const Plan& plan);
    void queue(const Record& record);
    void send_records();

    Ranks& ranks_;
    Output output_;
    std::deque<std::string> jobs_;
    StopFlag stop_{0};
    std::mutex mutex_;
    std::string records_;  // not yet sent
    std::future<std::string> job_;
    Clock::time_point heard_ = Clock::now(), spoke_ = Clock::now();
    std::optional<Ending> ending_;
};

}  // namespace floplab::cli
