#pragma once

#include <QList>

class QAction;
class QActionGroup;
class QComboBox;
class QMainWindow;
class QMenu;
class QToolBar;

namespace floplab {

// The menus and tool bars: what can be asked for, with its words and its keys. The main window says what each
// does. An action's object name is its title without marks, such as "Find FLOP events".
struct Commands {
    Commands(QMainWindow& window, QComboBox* source);

    // Adds a button to the rail at the window's edge. Its data is its number.
    QAction* add_page(const QString& title, const QString& icon_name, const QString& tooltip);

    QAction *open, *open_folder, *merge, *save, *close, *quit;
    QAction *run, *scan, *thorough_scan, *stop, *resume, *user_kernel, *check_spec, *reuse_plan,
        *copy_command, *copy_run_command, *remote;
    QAction *export_plots, *export_all_plots;
    QAction *setup, *search_events, *search_kernels, *go_to_table, *go_to_plot, *about;
    QList<QAction*> formats;   // the data of each is a name from export_formats
    QList<QAction*> examples;  // a resource's path
    QActionGroup* themes;      // a Theme
    QActionGroup* pages;
    QMenu* recent;
    QComboBox* machines;
    QComboBox* runs;

private:
    void add_file_menu(QMainWindow& window);
    void add_measure_menu(QMainWindow& window);
    void add_view_and_help_menus(QMainWindow& window);
    void add_tool_bars(QMainWindow& window, QComboBox* source);

    QMenu* export_menu_;
    QMenu* view_menu_;
    QAction* pages_end_;
    QToolBar* rail_;
};

}  // namespace floplab
