#include "kernels/machinery/textbook.h"

namespace floplab::kernels {
namespace {

class TextbookWorkload : public Workload {
public:
    TextbookWorkload(const Textbook& textbook, const Body& body, std::size_t n, const StopFlag& stop)
        : textbook_(textbook),
          function_(body.function),
          problem_{n, body.shape, stop, Numbers(body.shape.precision, textbook.inputs(n)),
                   Numbers(body.shape.precision, textbook.outputs(n))},
          passed_(body.shape.precision, textbook.outputs(n)),
          constants_(body.shape.precision, 2),
          arrays_{problem_.input.data(), problem_.output.data(), constants_.data(), n, &stop} {
        constants_.set(0, 0);
        constants_.set(1, 1);
        textbook.fill(problem_);
    }

    Call next_call() override {
        problem_.output.fill_with_nans(problem_.stop);
        if (stopped(problem_.stop)) arrays_.n = 0;  // the input may be unfinished
        return {function_, &arrays_};
    }

    std::string check() override {
        if (has_passed_ && problem_.output.same_bits(passed_, problem_.stop)) return {};
        const std::uint64_t wrong = textbook_.wrong_elements(problem_);
        if (wrong != 0) return differences(wrong, problem_.output.size(), "elements");
        if (has_passed_) return "the result differs from that of an earlier call";
        passed_.copy(problem_.output, problem_.stop);
        has_passed_ = true;
        return {};
    }

private:
    Textbook textbook_;
    void (*function_)(void*);
    Problem problem_;
    Numbers passed_;
    bool has_passed_ = false;
    Numbers constants_;
    Arrays arrays_;
};

Work work_of(const Counts& counts, Precision precision) {
    Work work;
    const std::uint64_t basic[] = {counts.add, counts.sub, counts.mul, counts.div, counts.sqrt, counts.fma};
    for (std::size_t i = 0; i < kBasicOperations.size(); ++i)
        work.add(kBasicOperations[i], precision, Width::Scalar, basic[i]);
    work.add(Operation::Load, Precision::None, Width::Scalar, counts.load);
    return work.add(Operation::Store, Precision::None, Width::Scalar, counts.store);
}

}  // namespace

Kernel textbook_kernel(const Textbook& textbook, const Body& body) {
    const Shape shape = body.shape;
    Kernel kernel;
    kernel.name = textbook.name;
    kernel.precision = shape.precision;
    kernel.description = textbook.description;
    kernel.formula = textbook.formula;
    kernel.plain = shape.native();
    if (!shape.native()) kernel.note = "half computed through single";
    kernel.default_sizes = sizes_from(0, 50, 1);
    kernel.largest_size = textbook.largest_size;
    kernel.expected = [=](std::uint64_t n) {
        return n == 0 ? Work{} : work_of(textbook.counts(n), shape.arithmetic);
    };
    // A check may keep as many doubles as there are outputs.
    kernel.bytes = [=](std::uint64_t n) {
        return (textbook.inputs(n) + 2 * textbook.outputs(n)) * shape.bytes + textbook.outputs(n) * 8;
    };
    kernel.prepare = [=](std::uint64_t n, const StopFlag& stop) -> std::unique_ptr<Workload> {
        return std::make_unique<TextbookWorkload>(textbook, body, n, stop);
    };
    return kernel;
}

}  // namespace floplab::kernels
