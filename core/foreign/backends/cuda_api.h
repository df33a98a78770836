// The little of CUDA's runtime and of cuBLAS (11 and later) that FlopLab calls, so that it builds without
// them. A test compares all of this with NVIDIA's headers where those exist. Enumerations are ints here.
#pragma once

#include <cstddef>

namespace floplab::cuda {

inline constexpr int kSuccess = 0, kOutOfMemory = 2;
inline constexpr int kHostToDevice = 1, kDeviceToHost = 2;
inline constexpr int kMajorVersion = 0, kMinorVersion = 1;
inline constexpr int kAsItIs = 0, kTransposed = 1;
inline constexpr int kDefaultMath = 0, kTf32Math = 3;
inline constexpr int kHalfData = 2, kSingleCompute = 68, kDefaultAlgorithm = -1;

// cudaDeviceProp starts with the device's name. The rest differs between versions, and is about 1 KB.
struct alignas(16) DeviceProperties {
    char name[256];
    char rest[8192];
};

using GetDeviceCount = int(int*);
using GetDeviceProperties = int(DeviceProperties*, int);
using GetErrorString = const char*(int);
using Malloc = int(void**, std::size_t);
using Memcpy = int(void*, const void*, std::size_t, int);
using Free = int(void*);
using DeviceSynchronize = int();

using Create = int(void**);
using GetProperty = int(int, int*);
using SetMathMode = int(void*, int);
template <class T>
using Gemm = int(void*, int, int, int, int, int, const T*, const T*, int, const T*, int, const T*, T*, int);
using GemmEx = int(void*, int, int, int, int, int, const void*, const void*, int, int, const void*, int, int,
                   const void*, void*, int, int, int, int);

}  // namespace floplab::cuda
