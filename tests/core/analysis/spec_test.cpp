// Reading specs, and checking runs of made-up counters against them.
#include "core/analysis/spec.h"

#include <gmock/gmock.h>

#include "core/model/error.h"
#include "tests/core/analysis/model_counters.h"

namespace floplab::testing {
namespace {

using enum Operation;
using enum Precision;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Specs, WhatARunFoundHoldsForItAndADeadCounterBreaksIt) {
    auto events = intel_events();
    events["all"] = kFlops;
    const Analysis healthy = analyse(ModelRun(events).scan().run);
    const Spec spec = parse_spec(spec_text(spec_of(healthy)));
    EXPECT_EQ(spec, spec_of(healthy));
    EXPECT_EQ(std::ranges::count(check_spec(spec, healthy), true, &SpecResult::met), 7);
    // A sweep of scalars claims nothing about vectors.
    EXPECT_TRUE(check_spec(spec_of(analyse(ModelRun(events).sweep().run)), healthy).front().met);

    events["single_128"] = times(0, kFlops);
    events["double_256"] = intel(Double, Width::Bits256, 1);
    events.erase("all");
    const auto results = check_spec(spec, analyse(ModelRun(events).scan().run));
    EXPECT_EQ(std::ranges::count(results, false, &SpecResult::met), 3);
    EXPECT_EQ(results[0].detail, "This run does not have it.");
    EXPECT_EQ(results[1].detail, "Counts 1 for a 256-bit double FMA, not 2.");
    EXPECT_EQ(results[2].detail, "Always read 0. It should count 128-bit single instructions.");
}

TEST(Specs, AreReadAsPeopleTypeThem) {
    EXPECT_EQ(parse_spec("\xef\xbb\xbf# title\r\n\r\nevent=0xc7,umask=1\tAdd, MUL  256-bit Double=2 Per  "
                         "Element # why\r\n"),
              (Spec{{"event=0xc7,umask=1", {{{Add, Mul}, {Double}, {Width::Bits256}, 2, true}}}}));
    EXPECT_THAT([] { parse_spec("E = 1\nE dubble = 1"); },
                ThrowsMessage<Error>(::testing::AllOf(HasSubstr("line 2"), HasSubstr("double"))));
    for (const char* bad : {"", "E", "E add", "E = ", "E = -1", "E = 1,5", "E = nan", "E load = 1"})
        EXPECT_THROW(parse_spec(bad), Error) << bad;
}

}  // namespace
}  // namespace floplab::testing
