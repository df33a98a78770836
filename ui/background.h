// The only class in the window that knows about threads.
#pragma once

#include <QObject>
#include <array>
#include <exception>
#include <functional>
#include <list>
#include <vector>

#include "core/model/record.h"
#include "kernels/kernel.h"

namespace floplab {

// A newer job in a lane stops the one before it, whose results are then dropped. Only in
// Lane::Writing does every job run to its end and report.
enum class Lane : std::uint8_t {
    Surveying,
    Listing,
    Running,
    Judging,
    Noticing,
    Sorting,
    Checking,
    Comparing,
    Writing,
    Count
};

class Background : public QObject {
public:
    // What a job hands to the window's thread, to be called there.
    using Result = std::function<void()>;
    using Work = std::function<Result(const StopFlag&)>;
    // Called on the window's thread with what a job threw.
    using Failure = std::function<void(const std::exception_ptr&)>;
    using Produce = std::function<void(const Sink&, const StopFlag&)>;
    // `last` is set in the final call, which is made even if producing threw.
    using Digest = std::function<Result(const std::vector<Record>&, bool last)>;

    Background();
    // Stops every job and waits for it.
    ~Background() override;

    void start(Lane lane, Work work, Failure failure);
    // Produces records on one thread and digests them on another, so that measuring never waits for analysis.
    // There is at most one digest for each frame, and fewer while they or the window are slow.
    void stream(Lane lane, Produce produce, Digest digest, Failure failure);
    // Asks the lane's job to end early. Its results still arrive.
    void stop(Lane lane);
    // The same, but they are dropped.
    void cancel(Lane lane);
    bool busy(Lane lane) const;
    bool idle() const;
    void cancel_all_and_wait();

private:
    struct Job;
    void launch(Lane lane, std::function<Result(Job&)> body, Failure failure);
    void deliver(Job& job, Result result);

    std::list<Job> jobs_;
    std::array<std::uint64_t, std::size_t(Lane::Count)> current_{};  // job numbers; 0 for none
    std::uint64_t last_number_ = 0;
};

// The sentence for the user in what a job threw.
QString message_of(const std::exception_ptr& error);

}  // namespace floplab
