#include "ui/pages/gemm_form.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFileInfo>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QSpinBox>

#include "core/model/error.h"
#include "ui/charts/choice_box.h"
#include "ui/widgets/parts.h"

namespace floplab {
namespace {

constexpr int kNameRole = Qt::UserRole;  // what the plan calls a back end
constexpr int kAddedRole = Qt::UserRole + 1;

QSpinBox* count_box(const QString& name, int most, const QString& at_zero, const QString& tooltip) {
    auto* box = new QSpinBox;
    box->setAccessibleName(name);
    box->setRange(0, most);
    box->setSpecialValueText(at_zero);
    box->setToolTip(tooltip);
    return box;
}

}  // namespace

GemmForm::GemmForm(QWidget* parent)
    : QWidget(parent),
      backends_(new QListWidget),
      sizes_(line_edit("Matrix sizes", "Automatic",
                       "Such as 64:1024:64 or 512,2048. Empty: what suits each back end.")),
      iterations_(count_box("Repeats", 100'000, "Automatic", "Timed repeats at each size")),
      threads_(count_box("Threads", 4096, "All cores", "For libraries that have threads")),
      api_(choice_box("Interface", "Which interface to call. Automatic: CBLAS where there is one.")),
      device_(choice_box("OpenCL device", "The OpenCL device for clblast. Automatic: the first GPU.")),
      tf32_(new QCheckBox("Allow TF32 in cuBLAS")) {
    backends_->setAccessibleName("Back ends");
    backends_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    set_choices(*api_, {{"Automatic", QString()}, {"CBLAS", "cblas"}, {"Fortran BLAS", "fortran"}}, {});
    set_backends({});
    tf32_->setToolTip("Lets cuBLAS compute single precision through TF32, which is faster and less exact");
    QPushButton* add =
        push_button("Add a library…", "Measure a BLAS library by its path, such as a vendor's");
    connect(add, &QPushButton::clicked, this, [this] {
        for (const QString& path :
             ask_open_paths(this, "Add a BLAS library", "Libraries (*.so *.so.*)", true))
            add_library(path);
    });
    auto* row = new QHBoxLayout;
    for (const Precision precision : kPrecisions) {
        precisions_.push_back(new QCheckBox(qt_text(name_of(precision))));
        precisions_.back()->setChecked(true);
        row->addWidget(precisions_.back());
    }
    precisions_[0]->setToolTip("Where a back end has it");

    auto* form = new QFormLayout;
    form->addRow(row);
    form->addRow("Sizes", sizes_);
    form->addRow("Repeats", iterations_);
    form->addRow("Threads", threads_);
    form->addRow("Interface", api_);
    form->addRow("Device", device_);
    form->addRow(tf32_);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 4, 0);
    column->addWidget(plain_label("Back ends"));
    column->addWidget(backends_, 1);
    column->addWidget(add);
    column->addLayout(form);
    setFixedWidth(std::max(row->sizeHint().width() + 4, fontMetrics().averageCharWidth() * 30));
}

void GemmForm::set_backends(const BackendList& list) {
    const std::vector<std::string> ticked = named_backends().value_or(std::vector<std::string>());
    for (int i = backends_->count() - 1; i >= 0; --i)
        if (!backends_->item(i)->data(kAddedRole).toBool()) delete backends_->item(i);
    int usable = 0;
    for (const Backend& backend : list.backends) {
        const QString name = qt_text(backend.name);
        const bool found = backend.unavailable.empty();
        auto* item = new QListWidgetItem(found ? name : name + " (missing)");
        item->setData(kNameRole, name);
        item->setToolTip(
            plain_tooltip(qt_text(found ? backend.version + "\n" + backend.path : backend.unavailable)));

        if (!found) item->setFlags(Qt::NoItemFlags);
        backends_->insertItem(found ? usable++ : backends_->count(), item);
    }
    tick(ticked);

    ChoiceList devices{{"Automatic", QString()}};
    for (const Device& device : list.devices)
        devices.emplace_back(qt_text(device.id + " " + device.name), qt_text(device.id));
    set_choices(*device_, devices, device_->currentData());
}

void GemmForm::add_library(const QString& path) {
    for (int i = 0; i < backends_->count(); ++i)
        if (backends_->item(i)->data(kNameRole) == path)
            return backends_->item(i)->setCheckState(Qt::Checked);
    auto* item = new QListWidgetItem(QFileInfo(path).fileName());
    item->setData(kNameRole, path);
    item->setData(kAddedRole, true);
    item->setToolTip(plain_tooltip(path));
    item->setCheckState(Qt::Checked);
    backends_->insertItem(0, item);
}

// None means every one that is installed.
void GemmForm::tick(const std::vector<std::string>& backends) {
    for (const std::string& backend : backends)
        if (backend.find('/') != std::string::npos) add_library(qt_text(backend));
    awaited_ = backends;
    bool listed = false;
    for (int i = 0; i < backends_->count(); ++i) {
        QListWidgetItem* item = backends_->item(i);
        const std::string name = item->data(kNameRole).toString().toStdString();
        const bool wanted =
            std::erase(awaited_, name) > 0 || (backends.empty() && !item->data(kAddedRole).toBool());
        item->setCheckState(wanted && item->flags() & Qt::ItemIsEnabled ? Qt::Checked : Qt::Unchecked);
        listed |= !item->data(kAddedRole).toBool();
    }
    if (listed) awaited_.clear();
}

// What is left as it was is left unnamed, so that a back end that lacks something is no failure.
std::optional<std::vector<std::string>> GemmForm::named_backends() const {
    std::vector<std::string> names = awaited_;
    bool by_default = names.empty();
    for (int i = 0; i < backends_->count(); ++i) {
        const QListWidgetItem* item = backends_->item(i);
        const bool ticked = item->checkState() == Qt::Checked;
        if (ticked) names.push_back(item->data(kNameRole).toString().toStdString());
        if (item->flags() & Qt::ItemIsEnabled) by_default &= ticked != item->data(kAddedRole).toBool();
    }
    return by_default ? std::nullopt : std::optional(names);
}

void GemmForm::set_plan(const Plan& plan) {
    tick(plan.gemm.backends);
    for (std::size_t i = 0; i < kPrecisions.size(); ++i)
        precisions_[i]->setChecked(plan.precisions.empty() ||
                                   std::ranges::count(plan.precisions, kPrecisions[i]) > 0);
    sizes_->setText(qt_text(sizes_text(plan.sizes)));
    api_->setCurrentIndex(std::max(0, api_->findData(qt_text(plan.gemm.api))));
    const QString device = qt_text(plan.gemm.device);
    if (!device.isEmpty() && device_->findData(device) < 0) device_->addItem(device, device);
    device_->setCurrentIndex(std::max(0, device_->findData(device)));
    threads_->setValue(plan.gemm.threads);
    iterations_->setValue(plan.gemm.iterations);
    tf32_->setChecked(plan.gemm.tf32);
}

Plan GemmForm::plan() const {
    Plan plan{.kind = PlanKind::Gemm};
    if (const auto names = named_backends()) {
        if (names->empty()) throw Error("Tick at least one back end.");
        plan.gemm.backends = *names;
    }
    for (std::size_t i = 0; i < kPrecisions.size(); ++i)
        if (precisions_[i]->isChecked()) plan.precisions.push_back(kPrecisions[i]);
    if (plan.precisions.empty()) throw Error("Tick at least one precision.");
    if (plan.precisions.size() == kPrecisions.size()) plan.precisions.clear();

    if (!sizes_->text().trimmed().isEmpty()) plan.sizes = parse_sizes(sizes_->text().toStdString());
    plan.gemm.api = api_->currentData().toString().toStdString();
    plan.gemm.device = device_->currentData().toString().toStdString();
    plan.gemm.threads = threads_->value();
    plan.gemm.iterations = iterations_->value();
    plan.gemm.tf32 = tf32_->isChecked();
    return plan;
}

}  // namespace floplab
