// CLBlast, on any OpenCL device.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/foreign/gemm_library.h"
#include "core/foreign/matrix.h"
#include "core/foreign/shared_library.h"
#include "core/model/error.h"
#include "core/model/text.h"

// The header gives each function's type, and the library is loaded only now.
#define OPENCL(function) opencl().need<decltype(function)>(#function)

namespace floplab {
namespace {

constexpr int kColumnMajor = 102, kAsItIs = 111, kTransposed = 112;

template <class T>
using Gemm = int(int, int, int, std::size_t, std::size_t, std::size_t, T, void*, std::size_t, std::size_t,
                 void*, std::size_t, std::size_t, T, void*, std::size_t, std::size_t, cl_command_queue*,
                 cl_event*);

const SharedLibrary& opencl() {
    static const SharedLibrary kLibrary = [] {
        const std::string path = find_library({"libOpenCL.so.1"});
        if (path.empty())
            throw Error("OpenCL is not installed; it comes with the package ocl-icd-libopencl1");
        return SharedLibrary(path);
    }();
    return kLibrary;
}

void check(cl_int status, std::string_view doing) {
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_INVALID_BUFFER_SIZE)
        throw Error("the matrices do not fit in the device's memory");
    if (status != CL_SUCCESS) throw Error(fmt::format("{} failed with status {}", doing, status));
}

// OpenCL gives a list in two calls: its length, then its items. A list that cannot be had is empty.
template <class Item, class Length, class Ask>
std::vector<Item> list_from(const Ask& ask, std::size_t units_per_item = 1) {
    Length length = 0;
    if (ask(0, nullptr, &length) != CL_SUCCESS) return {};
    std::vector<Item> items(length / units_per_item);
    if (ask(length, items.data(), nullptr) != CL_SUCCESS) return {};
    return items;
}

template <class Item>
std::vector<Item> facts(cl_device_id device, cl_device_info which) {
    return list_from<Item, std::size_t>(
        [&](auto... rest) { return OPENCL(clGetDeviceInfo)(device, which, rest...); }, sizeof(Item));
}

template <class Number>
Number fact(cl_device_id device, cl_device_info which) {
    const std::vector<Number> numbers = facts<Number>(device, which);
    return numbers.empty() ? 0 : numbers.front();
}

std::string words(cl_device_id device, cl_device_info which) {
    std::vector<char> letters = facts<char>(device, which);
    letters.push_back('\0');
    return std::string(trimmed(letters.data()));
}

struct FoundDevice : Device {
    cl_device_id handle = nullptr;
};

FoundDevice describe_device(cl_device_id device, const std::string& id) {
    const auto type = fact<cl_device_type>(device, CL_DEVICE_TYPE);
    const auto sides = facts<std::size_t>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    return {{.id = id,
             .name = words(device, CL_DEVICE_NAME),
             .type = type & CL_DEVICE_TYPE_GPU   ? "GPU"
                     : type & CL_DEVICE_TYPE_CPU ? "CPU"
                                                 : "accelerator",
             .vendor = words(device, CL_DEVICE_VENDOR),
             .version = words(device, CL_DEVICE_VERSION),
             .driver_version = words(device, CL_DRIVER_VERSION),
             .compute_units = fact<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
             .largest_work_group = fact<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
             .largest_work_items = {sides.begin(), sides.end()}},
            device};
}

std::vector<FoundDevice> find_devices() {
    std::vector<FoundDevice> found;
    const auto platforms = list_from<cl_platform_id, cl_uint>(OPENCL(clGetPlatformIDs));
    for (std::size_t p = 0; p < platforms.size(); ++p) {
        const auto devices = list_from<cl_device_id, cl_uint>(
            [&](auto... rest) { return OPENCL(clGetDeviceIDs)(platforms[p], CL_DEVICE_TYPE_ALL, rest...); });
        for (std::size_t d = 0; d < devices.size(); ++d)
            found.push_back(describe_device(devices[d], fmt::format("{}:{}", p, d)));
    }
    return found;
}

// With no id: the first GPU, or else the first device.
FoundDevice choose_device(const std::string& id) {
    const std::vector<FoundDevice> devices = find_devices();
    if (devices.empty())
        throw Error("there is no OpenCL device; the package pocl-opencl-icd makes one of the CPU");
    for (const FoundDevice& device : devices)
        if (id.empty() ? device.type == "GPU" : device.id == id) return device;
    if (!id.empty()) throw Error("there is no OpenCL device " + id);
    return devices.front();
}

// The context and the queue last as long as the process.
class Clblast final : public GemmLibrary, DeviceMemory {
public:
    Clblast(const std::string& path, const GemmOptions& options)
        : device_(choose_device(options.device)), library_(path) {
        cl_int status = CL_SUCCESS;
        context_ = OPENCL(clCreateContext)(nullptr, 1, &device_.handle, nullptr, nullptr, &status);
        check(status, "opening the device");
        queue_ = OPENCL(clCreateCommandQueue)(context_, device_.handle, 0, &status);
        check(status, "making a queue");
    }

    Backend describe() const override {
        Backend backend{.version = fmt::format("CLBlast on {} ({})", device_.name, device_.id),
                        .threads = device_.type == "CPU" ? static_cast<int>(device_.compute_units) : 0};
        const std::string extensions = words(device_.handle, CL_DEVICE_EXTENSIONS);
        if (extensions.find("cl_khr_fp16") != std::string::npos)
            backend.precisions.push_back(Precision::Half);
        backend.precisions.push_back(Precision::Single);
        if (extensions.find("cl_khr_fp64") != std::string::npos)
            backend.precisions.push_back(Precision::Double);
        return backend;
    }

    void multiply(const Product& p) override {
        if (p.precision == Precision::Half) return call(half_, p, kHalfOne);
        p.precision == Precision::Single ? call(single_, p, 1.0F) : call(double_, p, 1.0);
    }

    DeviceMemory* device() override { return this; }

private:
    template <class T>
    void call(Gemm<T>* gemm, const Product& p, T one) {
        const int how = p.transposed ? kTransposed : kAsItIs;
        check(gemm(kColumnMajor, how, how, p.n, p.n, p.n, one, p.left, 0, p.n, p.right, 0, p.n, 0, p.product,
                   0, p.n, &queue_, nullptr),
              "CLBlast's GEMM");
    }

    void* allocate(std::uint64_t bytes) override {
        cl_int status = CL_SUCCESS;
        cl_mem buffer = OPENCL(clCreateBuffer)(context_, CL_MEM_READ_WRITE, bytes, nullptr, &status);
        check(status, "allocating");
        return buffer;
    }
    void copy_in(void* buffer, const void* from, std::uint64_t bytes) override {
        check(OPENCL(clEnqueueWriteBuffer)(queue_, static_cast<cl_mem>(buffer), CL_TRUE, 0, bytes, from, 0,
                                           nullptr, nullptr),
              "copying in");
    }
    void copy_out(void* buffer, void* to, std::uint64_t bytes) override {
        check(OPENCL(clEnqueueReadBuffer)(queue_, static_cast<cl_mem>(buffer), CL_TRUE, 0, bytes, to, 0,
                                          nullptr, nullptr),
              "copying out");
    }
    void release(void* buffer) noexcept override { release_(static_cast<cl_mem>(buffer)); }
    void finish() override { check(finish_(queue_), "waiting for the device"); }

    FoundDevice device_;
    SharedLibrary library_;
    Gemm<cl_half>* half_ = library_.need<Gemm<cl_half>>("CLBlastHgemm");
    Gemm<float>* single_ = library_.need<Gemm<float>>("CLBlastSgemm");
    Gemm<double>* double_ = library_.need<Gemm<double>>("CLBlastDgemm");
    decltype(&clReleaseMemObject) release_ = OPENCL(clReleaseMemObject);
    decltype(&clFinish) finish_ = OPENCL(clFinish);
    cl_context context_ = nullptr;
    cl_command_queue queue_ = nullptr;
};

}  // namespace

std::unique_ptr<GemmLibrary> open_clblast(const std::string& path, const GemmOptions& options) {
    return std::make_unique<Clblast>(path, options);
}

std::vector<Device> opencl_devices() {
    const std::vector<FoundDevice> found = find_devices();
    return {found.begin(), found.end()};
}

}  // namespace floplab
