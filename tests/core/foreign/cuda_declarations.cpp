// Our declarations of CUDA and cuBLAS against NVIDIA's own. A difference fails to compile.
#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <type_traits>

#include "core/foreign/backends/cuda_api.h"

namespace floplab::cuda {
namespace {

// A type as we spell it: enumerations as int, and handles as void*.
template <class T>
struct Spelt {
    static_assert(!std::is_enum_v<T> || sizeof(T) == sizeof(int));
    using type = std::conditional_t<std::is_enum_v<T>, int, T>;
};
template <>
struct Spelt<cublasHandle_t> : std::type_identity<void*> {};
template <>
struct Spelt<cublasHandle_t*> : std::type_identity<void**> {};
template <>
struct Spelt<cudaDeviceProp*> : std::type_identity<DeviceProperties*> {};

template <class Ours>
struct Declared {
    template <class Result, class... Parameters>
        requires std::is_same_v<Ours, typename Spelt<Result>::type(typename Spelt<Parameters>::type...)>
    static constexpr bool as(Result (*)(Parameters...)) {
        return true;
    }
};

static_assert(Declared<GetDeviceCount>::as(cudaGetDeviceCount));
static_assert(Declared<GetDeviceProperties>::as(cudaGetDeviceProperties));
static_assert(Declared<GetErrorString>::as(cudaGetErrorString));
static_assert(Declared<Malloc>::as(cudaMalloc));
static_assert(Declared<Memcpy>::as(cudaMemcpy));
static_assert(Declared<Free>::as(cudaFree));
static_assert(Declared<DeviceSynchronize>::as(cudaDeviceSynchronize));
static_assert(Declared<Create>::as(cublasCreate_v2));
static_assert(Declared<GetProperty>::as(cublasGetProperty));
static_assert(Declared<SetMathMode>::as(cublasSetMathMode));
static_assert(Declared<Gemm<float>>::as(cublasSgemm_v2));
static_assert(Declared<Gemm<double>>::as(cublasDgemm_v2));
// C++ sees a second, inline, cublasGemmEx, which takes another type of compute type.
using RealGemmEx = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                                  const void*, const void*, cudaDataType, int, const void*, cudaDataType, int,
                                  const void*, void*, cudaDataType, int, cublasComputeType_t,
                                  cublasGemmAlgo_t);
static_assert(Declared<GemmEx>::as(static_cast<RealGemmEx*>(cublasGemmEx)));

static_assert(kSuccess == cudaSuccess && kSuccess == CUBLAS_STATUS_SUCCESS);
static_assert(kOutOfMemory == cudaErrorMemoryAllocation);
static_assert(kHostToDevice == cudaMemcpyHostToDevice && kDeviceToHost == cudaMemcpyDeviceToHost);
static_assert(kMajorVersion == MAJOR_VERSION && kMinorVersion == MINOR_VERSION);
static_assert(kAsItIs == CUBLAS_OP_N && kTransposed == CUBLAS_OP_T);
static_assert(kDefaultMath == CUBLAS_DEFAULT_MATH && kTf32Math == CUBLAS_TF32_TENSOR_OP_MATH);
static_assert(kHalfData == CUDA_R_16F && kSingleCompute == CUBLAS_COMPUTE_32F);
static_assert(kDefaultAlgorithm == CUBLAS_GEMM_DEFAULT);

static_assert(offsetof(cudaDeviceProp, name) == 0 &&
              sizeof(cudaDeviceProp::name) == sizeof(DeviceProperties::name));
static_assert(sizeof(cudaDeviceProp) <= sizeof(DeviceProperties) &&
              alignof(cudaDeviceProp) <= alignof(DeviceProperties));

}  // namespace
}  // namespace floplab::cuda
