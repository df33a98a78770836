#pragma once

#include <QMainWindow>

#include "ui/commands.h"
#include "ui/exports.h"
#include "ui/launcher.h"
#include "ui/preferences.h"
#include "ui/workbench.h"

namespace floplab {

class Notices;
class PageStack;
class SetupPanel;
class StatusLine;

// It only wires: the workbench does the work, and the panels show it.
class MainWindow : public QMainWindow {
public:
    MainWindow();
    ~MainWindow() override;

    // Opens runs, imports other files and folders, and takes a spec or a library for what it is.
    void open(const QStringList& paths);
    // As the Run button does, as soon as the machine has answered and no file is being opened.
    void run() { launcher_.run(); }
    Workbench& workbench() { return workbench_; }

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void lay_out();
    void wire_view();
    void wire_files();
    void wire_machine();
    void wire_exports();
    void show_state();

    void take_library(const QString& path);
    void check_against(const QString& spec_path);
    void close_runs(const QStringList& paths);

    Workbench workbench_;
    SetupPanel* setup_;
    Commands commands_;
    Preferences preferences_;
    Exports exports_;
    PageStack* pages_;
    Notices* notices_;
    StatusLine* status_;
    Launcher launcher_;
    bool closing_ = false;  // once the files that are being written are whole
};

}  // namespace floplab
