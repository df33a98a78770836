// cuBLAS, on the first GPU that CUDA_VISIBLE_DEVICES leaves.
#include <fmt/core.h>

#include <filesystem>

#include "core/foreign/backends/cuda_api.h"
#include "core/foreign/gemm_library.h"
#include "core/foreign/shared_library.h"
#include "core/model/error.h"

namespace floplab {
namespace {

// The runtime of the same toolkit: beside cuBLAS, or where the system finds it.
std::string runtime_path(const std::filesystem::path& cublas) {
    const std::string version = cublas.extension() == ".so" ? "" : cublas.extension().string();
    const std::vector<std::string> folders{std::filesystem::absolute(cublas).parent_path()};
    std::string path = find_library({"libcudart.so" + version}, folders);
    if (path.empty()) path = find_library({"libcudart.so*"}, folders);
    if (path.empty()) throw Error("CUDA's runtime, libcudart.so, is not installed");
    return path;
}

class Gpu final : public DeviceMemory {
public:
    explicit Gpu(const std::string& path) : runtime_(path) {
        int count = 0;
        const int status = runtime_.need<cuda::GetDeviceCount>("cudaGetDeviceCount")(&count);
        if (status != cuda::kSuccess)
            throw Error(fmt::format("there is no usable GPU: {}", explain_(status)));
        if (count == 0) throw Error("there is no usable GPU");
    }

    std::string name() const {
        cuda::DeviceProperties properties{};
        check(runtime_.need<cuda::GetDeviceProperties>("cudaGetDeviceProperties")(&properties, 0),
              "naming the GPU");
        return properties.name;
    }

    void* allocate(std::uint64_t bytes) override {
        void* buffer = nullptr;
        check(allocate_(&buffer, bytes), "allocating");
        return buffer;
    }
    void copy_in(void* buffer, const void* from, std::uint64_t bytes) override {
        check(copy_(buffer, from, bytes, cuda::kHostToDevice), "copying in");
    }
    void copy_out(void* buffer, void* to, std::uint64_t bytes) override {
        check(copy_(to, buffer, bytes, cuda::kDeviceToHost), "copying out");
    }
    void release(void* buffer) noexcept override { release_(buffer); }
    void finish() override { check(finish_(), "waiting for the GPU"); }

private:
    void check(int status, std::string_view doing) const {
        if (status == cuda::kOutOfMemory) throw Error("the matrices do not fit in the GPU's memory");
        if (status != cuda::kSuccess) throw Error(fmt::format("{} failed: {}", doing, explain_(status)));
    }

    SharedLibrary runtime_;
    cuda::GetErrorString* explain_ = runtime_.need<cuda::GetErrorString>("cudaGetErrorString");
    cuda::Malloc* allocate_ = runtime_.need<cuda::Malloc>("cudaMalloc");
    cuda::Memcpy* copy_ = runtime_.need<cuda::Memcpy>("cudaMemcpy");
    cuda::Free* release_ = runtime_.need<cuda::Free>("cudaFree");
    cuda::DeviceSynchronize* finish_ = runtime_.need<cuda::DeviceSynchronize>("cudaDeviceSynchronize");
};

void check(int status, std::string_view function) {
    if (status != cuda::kSuccess) throw Error(fmt::format("{} failed with status {}", function, status));
}

// The handle lasts as long as the process.
class Cublas final : public GemmLibrary {
public:
    Cublas(const std::string& path, const GemmOptions& options)
        : gpu_(runtime_path(path)), library_(path), tf32_(options.tf32) {
        check(library_.need<cuda::Create>("cublasCreate_v2")(&handle_), "cublasCreate");
        check(library_.need<cuda::SetMathMode>("cublasSetMathMode")(
                  handle_, tf32_ ? cuda::kTf32Math : cuda::kDefaultMath),
              "cublasSetMathMode");
    }

    Backend describe() const override {
        return {.version = fmt::format("cuBLAS {}.{} on {}{}", property(cuda::kMajorVersion),
                                       property(cuda::kMinorVersion), gpu_.name(),
                                       tf32_ ? ", single through TF32" : ""),
                .precisions = {kPrecisions.begin(), kPrecisions.end()}};
    }

    void multiply(const Product& p) override {
        if (p.precision == Precision::Single) return call(single_, p);
        if (p.precision == Precision::Double) return call(double_, p);
        // Sums are kept in single precision, as tensor cores are mostly used.
        const int how = how_of(p), n = static_cast<int>(p.n);
        const float one = 1, zero = 0;
        check(mixed_(handle_, how, how, n, n, n, &one, p.left, cuda::kHalfData, n, p.right, cuda::kHalfData,
                     n, &zero, p.product, cuda::kHalfData, n, cuda::kSingleCompute, cuda::kDefaultAlgorithm),
              "cublasGemmEx");
    }

    DeviceMemory* device() override { return &gpu_; }

private:
    int property(int which) const {
        int value = 0;
        check(library_.need<cuda::GetProperty>("cublasGetProperty")(which, &value), "cublasGetProperty");
        return value;
    }

    static int how_of(const Product& p) { return p.transposed ? cuda::kTransposed : cuda::kAsItIs; }

    template <class T>
    void call(cuda::Gemm<T>* gemm, const Product& p) {
        const int how = how_of(p), n = static_cast<int>(p.n);
        const T one = 1, zero = 0;
        check(gemm(handle_, how, how, n, n, n, &one, static_cast<T*>(p.left), n, static_cast<T*>(p.right), n,
                   &zero, static_cast<T*>(p.product), n),
              "cuBLAS's GEMM");
    }

    Gpu gpu_;  // first, so that without a GPU the large library is never loaded
    SharedLibrary library_;
    bool tf32_;
    cuda::Gemm<float>* single_ = library_.need<cuda::Gemm<float>>("cublasSgemm_v2");
    cuda::Gemm<double>* double_ = library_.need<cuda::Gemm<double>>("cublasDgemm_v2");
    cuda::GemmEx* mixed_ = library_.need<cuda::GemmEx>("cublasGemmEx");
    void* handle_ = nullptr;
};

}  // namespace

std::unique_ptr<GemmLibrary> open_cublas(const std::string& path, const GemmOptions& options) {
    return std::make_unique<Cublas>(path, options);
}

}  // namespace floplab
