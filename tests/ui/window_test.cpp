#include <gmock/gmock.h>

#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QDirIterator>
#include <QImage>
#include <QTextBrowser>
#include <QThread>
#include <algorithm>

#include "core/counters/tracer/tracer.h"
#include "core/io/run_file.h"
#include "tests/support/loopback_ssh.h"
#include "tests/ui/user.h"
#include "ui/theme.h"

namespace floplab::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

class Window : public ::testing::Test, public User {
protected:
    void SetUp() override {
        if (!tracer_unavailable().empty()) GTEST_SKIP() << tracer_unavailable();
        launch();
    }

    QStringList journalled() const {
        QStringList runs;
        for (QDirIterator each(path("state"), {"*.floplab"}, QDir::Files, QDirIterator::Subdirectories);
             each.hasNext();)
            runs << each.next();
        return runs;
    }

    std::string details() const { return find<QTextBrowser>("Details").toPlainText().toStdString(); }
    bool has_pmu() const { return window->workbench().survey()->source != "tracer"; }
};

std::string clipboard() { return QApplication::clipboard()->text().toStdString(); }

TEST_F(Window, OnePressOfRunStraightAfterLaunchPlotsRealCounts) {
    if (has_pmu()) GTEST_SKIP() << "This machine has hardware counters.";
    launch(false);
    press("Run");
    settle();

    ASSERT_TRUE(run() && run()->end && run()->end->complete);
    EXPECT_GT(marks_in(plots()), 50U);
    EXPECT_EQ(label("Source of the numbers"), "Tracer (no hardware counters)");
    EXPECT_THAT(banner("About the machine"), HasSubstr("Run uses the tracer"));
    EXPECT_EQ(cell("Verdicts", 0, "Event"), "tracer::FLOPS");
    EXPECT_EQ(cell("Verdicts", 0, "Verdict"), "exact");

    open_tab("Samples");
    type("Filter samples", "gemm double 50");
    settle();
    EXPECT_EQ(cell("Samples", 0, "Raw"), "250000");
}

TEST_F(Window, ExportsPlotsAndSamples) {
    sweep();
    will_name(path("plot"));
    press("These plots as PNG");
    will_name(path("all.png"));
    press("All plots as PNG");
    will_name(path("samples.csv"));
    press("Samples as CSV");
    will_name(path("report.html"));
    press("Report as a web page");
    will_name(path("verdicts.csv"));
    find<TableView>("Verdicts").actions().at(1)->trigger();
    will_name(path("verdicts.png"));
    find<TableView>("Verdicts").actions().last()->trigger();
    for (const char* name : {"plot.png", "all.png", "verdicts.png"}) {
        wait_until([&] { return QFile::exists(path(name)) || !banner().empty(); });
        EXPECT_GE(QImage(path(name)).width(), 1600) << name;
    }
    settle();
    EXPECT_EQ(banner(), "");
    const std::string csv = contents_of(files / "samples.csv");
    EXPECT_THAT(csv, StartsWith("source,event,kernel,"));
    EXPECT_EQ(std::size_t(std::ranges::count(csv, '\n')), run()->samples.size() + 1);
    EXPECT_THAT(contents_of(files / "verdicts.csv"), HasSubstr("Tracer (no hardware counters)"));
    EXPECT_THAT(contents_of(files / "report.html"), HasSubstr("tracer::FLOPS"));
}

TEST_F(Window, StopKeepsWhatWasMeasuredWhileTheModelsStayConsistent) {
    open_tab("Samples");
    std::vector<std::unique_ptr<QAbstractItemModelTester>> testers;
    for (const QAbstractItemView* view : window->findChildren<QAbstractItemView*>())
        if (view->accessibleName() == "Samples" || view->accessibleName() == "Verdicts")
            testers.push_back(std::make_unique<QAbstractItemModelTester>(
                view->model(), QAbstractItemModelTester::FailureReportingMode::Fatal));
    ASSERT_EQ(testers.size(), 2U);
    begin_long_sweep();
    EXPECT_FALSE(action("Run").isEnabled());
    press("Stop");
    settle();

    ASSERT_TRUE(run()->end);
    EXPECT_FALSE(run()->end->complete);
    EXPECT_EQ(std::size_t(table("Samples").rowCount()), run()->samples.size());
    EXPECT_EQ(read_run(journalled().at(0).toStdString()).samples.size(), run()->samples.size());
    EXPECT_THAT(banner("About the run"), HasSubstr("stopped"));
    EXPECT_TRUE(action("Run").isEnabled());
}

TEST_F(Window, ResumesACutRunAndCanSkipWhatItWasCutIn) {
    sweep();
    const std::size_t whole = run()->samples.size();
    const std::string bytes = contents_of(save_as("whole.floplab").toStdString());
    // The last three lines are a start, its batch and the end.
    const std::string cut = bytes.substr(0, bytes.rfind('\n', bytes.rfind('\n', bytes.size() - 2) - 1) + 1);

    drop({files.write("cut.floplab", cut).c_str()});
    settle();
    EXPECT_LT(run()->samples.size(), whole);
    EXPECT_THAT(banner("About the run"), HasSubstr("cut short while measuring gemm"));
    click("Resume");
    settle();
    EXPECT_EQ(run()->samples.size(), whole);
    EXPECT_EQ(read_run(files / "cut.floplab").samples.size(), whole);
    EXPECT_EQ(banner("About the run"), "");

    drop({files.write("skip.floplab", cut).c_str()});
    settle();
    click("Skip it and resume");
    settle();
    EXPECT_TRUE(
        std::ranges::any_of(run()->trials, [](const Trial& trial) { return !trial.failure.empty(); }));
}

TEST_F(Window, BadInputIsABannerAndCostsNoRun) {
    sweep();
    const auto* before = run();
    type("Sizes", "9:1");
    press("Run");
    EXPECT_THAT(banner(), HasSubstr("9:1"));
    type("Sizes", "8");
    type("CPUs", "4000");
    press("Run");
    settle();
    EXPECT_THAT(banner(), HasSubstr("CPU 4000"));
    drop({files.write("<b>junk.floplab", "junk\n").c_str()});
    settle();
    EXPECT_THAT(banner(), HasSubstr("<b>junk.floplab"));
    will_name("/proc/run.floplab");
    press("Save");
    settle();
    EXPECT_THAT(banner(), HasSubstr("/proc/run.floplab"));

    EXPECT_EQ(run(), before);
    EXPECT_EQ(journalled().size(), 1);
    EXPECT_EQ(window->workbench().unsaved().size(), 1U);
}

TEST_F(Window, AsksBeforeDiscardingAndNeverReplacesARun) {
    sweep("1:4");
    sweep("1:5");
    EXPECT_EQ(journalled().size(), 2);
    will_click("Cancel");
    press("Close run");
    EXPECT_EQ(journalled().size(), 2);
    will_click("Discard");
    press("Close run");
    settle();
    EXPECT_EQ(run()->plan.sizes.size(), 4U);

    will_click("Save…");
    will_name(path("kept.floplab"));
    window->close();
    wait_until([&] { return !window->isVisible(); });
    EXPECT_EQ(read_run(files / "kept.floplab").plan.sizes.size(), 4U);
    EXPECT_EQ(journalled().size(), 0);
}

TEST_F(Window, AKilledWindowsRunIsOfferedButALiveWindowsIsNot) {
    sweep();
    {
        const MainWindow second;
        EXPECT_EQ(find<Banner>("Recovered runs", &second).text(), "");
    }
    will_click("Discard");
    window->close();

    {
        const Child killed({cli_path().replace_filename("floplab"), "--run"},
                           {"XDG_CONFIG_HOME=" + files / "other"});
        wait_until([&] { return !journalled().isEmpty() && QFileInfo(journalled()[0]).size() > 20'000; });
    }
    launch();
    EXPECT_THAT(banner("Recovered runs"), HasSubstr("An unsaved run"));
    click("Show");
    settle();
    EXPECT_GT(marks_in(plots()), 0U);
}

TEST_F(Window, WithoutAStateFolderItMeasuresButPromisesToKeepNothing) {
    qputenv("XDG_STATE_HOME", files.write("a file", "").c_str());
    launch();
    sweep();
    EXPECT_GT(marks_in(plots()), 0U);
    will([&](QDialog& dialog) {
        EXPECT_ANY_THROW(find<QAbstractButton>("Keep for next time", &dialog));
        click("Discard", &dialog);
    });
    EXPECT_TRUE(window->close());
}

TEST_F(Window, ClosingDuringASweepLeavesTheRunAndNoThreadOrFile) {
    const auto cycle = [&] {
        launch();
        begin_long_sweep();
        will_click("Keep for next time");
        window->close();
        window.reset();
    };
    cycle();
    const std::size_t threads = entries_in("/proc/self/task"), descriptors = entries_in("/proc/self/fd");
    cycle();
    cycle();
    EXPECT_LE(entries_in("/proc/self/task"),
              threads + std::size_t(QThread::idealThreadCount()));  // TBB's workers start late
    EXPECT_EQ(entries_in("/proc/self/fd"), descriptors);
    ASSERT_EQ(journalled().size(), 3);
    EXPECT_GT(read_run(journalled()[0].toStdString()).samples.size(), 50U);
}

TEST_F(Window, RemembersThePlanAndTheThemeAndCopiesTheCommand) {
    use_tracer();
    tick_only("Kernels", "probe/add/scalar");
    click("half precision");
    type("Sizes", "8,64");
    press("Dark");
    window->close();
    launch();
    press("Copy as command line");
    EXPECT_EQ(clipboard(),
              "floplab-cli run --source tracer -e tracer::FLOPS -k probe/add/scalar -p single,double --sizes "
              "8,64 -o run.floplab");
    EXPECT_TRUE(is_dark());
    press("As the system");
    EXPECT_FALSE(is_dark());
}

TEST_F(Window, AnOpenedRunsSettingsCanBeTakenOverAndOneWhoseFileIsGoneLeavesTheList) {
    sweep("3,5");
    const QString saved = save_as("first.floplab");
    sweep("7");
    choose("Open runs", "first");
    settle();
    press("Use this run's settings");
    EXPECT_EQ(parse_sizes(find<QLineEdit>("Sizes").text().toStdString()), (std::vector<std::uint64_t>{3, 5}));

    choose("Open runs", "Sweep");
    settle();
    QFile::remove(saved);
    choose("Open runs", "first");
    settle();
    EXPECT_THAT(banner(), HasSubstr("first.floplab"));
    EXPECT_EQ(find<QComboBox>("Open runs").count(), 1);
}

TEST_F(Window, WithoutAPmuFindExplainsAndOffersAnEmulatedExample) {
    if (has_pmu()) GTEST_SKIP() << "This machine has hardware counters.";
    press("Find FLOP events");
    EXPECT_THAT(banner(), HasSubstr("needs hardware counters"));
    click("Show an example (emulated)");
    settle();
    EXPECT_THAT(label("Source of the numbers"), HasSubstr("emulated"));
    EXPECT_THAT(label("Summary"), HasSubstr("count floating-point work"));
    EXPECT_TRUE(window->workbench().unsaved().empty());
}

TEST_F(Window, ImportsATableAfterAskingWhatItIsAndKeepsItsTextAsText) {
    will([&](QDialog& dialog) {
        type("Event", "=<i>X</i>", &dialog);
        type("Kernel", "gemm", &dialog);
        click("Import", &dialog);
    });
    drop({files.write("mine.csv", "Size;Count\r\n2;16\r\n3;54\r\n4;128\r\n5;250\r\n").c_str()});
    wait_until([&] { return run() || !banner().empty(); });
    settle();
    EXPECT_EQ(marks_in(plots()), 4U);
    EXPECT_THAT(details(), StartsWith("=<i>X</i>"));
    QTest::keyClick(&find<TableView>("Verdicts"), Qt::Key_C, Qt::ControlModifier);
    EXPECT_THAT(clipboard(), HasSubstr("\n'=<i>X</i>\t"));
}

TEST_F(Window, ComparesAndMergesRunsAndOpensCatFolders) {
    const auto table_of = [&](const std::string& name, int factor) {
        std::string text = "event,kernel,precision,n,raw\n";
        for (int n = 10; n <= 60; n += 10)
            text += "E,gemm,double," + std::to_string(n) + ',' + std::to_string(factor * n * n * n) + '\n';
        drop({files.write(name + ".csv", text).c_str()});
        settle();
        return save_as(name + ".floplab");
    };
    const QString before = table_of("before", 0);
    table_of("after", 2);
    press("Compare");
    settle();
    const auto views = window->findChildren<QTableView*>();
    EXPECT_TRUE(std::ranges::any_of(views, [](const QTableView* view) {
        return view->isVisible() && view->model()->index(0, 0).data() == "E";
    }));

    will_name(before);
    press("Merge runs");
    settle();
    EXPECT_EQ(run()->samples.size(), 12U);

    sweep("0:50");
    will_name(path("cat"));
    press("CAT files");
    settle();
    drop({path("cat")});
    settle();
    EXPECT_EQ(banner(), "");
    EXPECT_EQ(label("Source of the numbers"), "Imported from CAT");
}

TEST_F(Window, CountsTheUsersOwnFunction) {
    use_tracer();
    type("Sizes", "1000");
    will_name(EXAMPLE_KERNEL);
    press("Count your own function");
    settle();
    ASSERT_TRUE(run()) << banner();
    EXPECT_EQ(run()->point_of(run()->samples.at(0)).kernel, "user");
    EXPECT_EQ(run()->count(run()->samples[0]), 2000U);
    EXPECT_TRUE(action("Real code").isChecked());
}

TEST_F(Window, MeasuresOnAnotherMachineAndResumesALostLink) {
    if (!LoopbackSsh::missing().empty()) GTEST_SKIP() << LoopbackSsh::missing();
    const LoopbackSsh server;
    const QByteArray programs = qgetenv("PATH");
    const auto use = [](const std::string& setting) {
        qputenv("PATH", setting.substr(setting.find('=') + 1).c_str());
    };
    use(server.breaking_path_setting(9));
    will([&](QDialog& dialog) {
        type("Host", "board", &dialog);
        type("Program", cli_path().c_str(), &dialog);
        click("Connect", &dialog);
    });
    press("On another machine");
    settle();
    EXPECT_EQ(find<QComboBox>("Machine").currentText(), "board");
    sweep();
    ASSERT_TRUE(run()) << banner();
    EXPECT_FALSE(run()->end);
    EXPECT_NE(banner(), "");

    use(server.path_setting());
    click("Resume");
    settle();
    qputenv("PATH", programs);
    EXPECT_TRUE(run()->end && run()->end->complete) << banner();
}

TEST_F(Window, EveryControlHasANameAndTheWindowFitsASmallScreen) {
    sweep();
    for (const QWidget* widget : window->findChildren<QWidget*>()) {
        const bool is_control = widget->inherits("QLineEdit") || widget->inherits("QComboBox") ||
                                widget->inherits("QTreeView") || widget->inherits("QTableView");
        if (is_control && !widget->parentWidget()->inherits("QSpinBox")) {
            EXPECT_NE(widget->accessibleName(), "") << widget->metaObject()->className();
        }
    }
    for (const char* page : {"Counters", "Functions", "Real code", "Peak", "Compare", "Check-up"}) {
        press(page);
        EXPECT_LE(window->minimumSizeHint().width(), 1366) << page;
        EXPECT_LE(window->minimumSizeHint().height(), 700) << page;
    }
}

// The emulated PMU must be there when a process starts, so this test starts itself again on it.
TEST_F(Window, FindsAFaultyEventOnTheEmulatedPmu) {
    if (!rig_missing().empty()) GTEST_SKIP() << rig_missing();
    if (qEnvironmentVariableIsEmpty("RIG_FAULTS")) {
        Arguments command = rig_prefix("skx");
        command.insert(command.end(),
                       {std::filesystem::read_symlink("/proc/self/exe"), "--gtest_filter=*OnTheEmulatedPmu"});
        const Outcome outcome = run_program(command, {"RIG_FAULTS=c7:1=scale:1.02"});
        EXPECT_EQ(outcome.exit_code, 0) << outcome.out << outcome.err;
        EXPECT_THAT(outcome.out, HasSubstr("PASSED  ] 1 test"));
        return;
    }
    press("Find FLOP events");
    settle();
    EXPECT_THAT(label("Source of the numbers"), HasSubstr("emulated"));
    type("Filter verdicts", "miscounts INST_RETIRED:SCALAR_DOUBLE");
    click_row("Verdicts", 0);
    EXPECT_EQ(cell("Verdicts", 0, "Verdict"), "miscounts (scale)");
    EXPECT_EQ(cell("Verdicts", 0, "double\nscalar").substr(0, 4), "1.02");
    EXPECT_THAT(details(), HasSubstr("floplab-cli run"));
    EXPECT_TRUE(plots().at(0).flagged);

    open_tab("Metrics");
    click("Copy formula");
    EXPECT_THAT(clipboard(), HasSubstr("SCALAR_SINGLE + 4*"));
    will_name(path("presets.csv"));
    click("Export for PAPI…");
    settle();
    EXPECT_THAT(banner(), HasSubstr("PAPI_CSV_EVENT_FILE=" + files / "presets.csv"));

    will_name(path("cpu.spec"));
    press("Spec of what each event counts");
    settle();
    drop({path("cpu.spec")});
    settle();
    EXPECT_EQ(table("Spec check").index(0, 1).data(), "broken");

    choose("Source", "Raw");
    type("Raw encoding", "event=0xc7,umask=0x02");
    QTest::keyClick(&find<QLineEdit>("Raw encoding"), Qt::Key_Return);
    press("Run");
    settle();
    EXPECT_EQ(cell("Verdicts", 0, "Event"), "event=0xc7,umask=0x02");
    EXPECT_THAT(label("Source of the numbers"), StartsWith("Raw perf events"));
}

TEST_F(Window, TheProgramExportsPlotsWithoutADisplay) {
    sweep();
    const std::string program = cli_path().replace_filename("floplab"),
                      saved = save_as("run.floplab").toStdString();
    const Arguments no_display{"DISPLAY=", "WAYLAND_DISPLAY=", "QT_QPA_PLATFORM="},
        command{program, saved, "--export", files / "plot.png"};
    EXPECT_EQ(run_program(command, no_display).exit_code, 0);
    EXPECT_GE(QImage(path("plot.png")).width(), 1600);
    EXPECT_EQ(run_program(command, no_display).exit_code, 2) << "an existing file needs --force";
    EXPECT_THAT(run_program({program, "--help"}, no_display).out, HasSubstr("--export PLOT.png"));
    EXPECT_THAT(run_program({program}, no_display).err, HasSubstr("no display"));
    EXPECT_EQ(run_program({program, "--rnu"}, no_display).exit_code, 2);
}

}  // namespace
}  // namespace floplab::testing
