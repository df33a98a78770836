// What a back end implements. It lives in a child process, and every member may throw Error.
#pragma once

#include <memory>

#include "core/model/plan.h"
#include "core/model/survey.h"

namespace floplab {

// product = left times right, or with `transposed` the product of their transposes. All are n by n, column
// by column.
struct Product {
    Precision precision = Precision::Double;
    std::uint64_t n = 0;
    bool transposed = false;
    void* left = nullptr;
    void* right = nullptr;
    void* product = nullptr;
};

// Each member but `finish` may return before its work is done.
class DeviceMemory {
public:
    virtual ~DeviceMemory() = default;
    virtual void* allocate(std::uint64_t bytes) = 0;
    virtual void copy_in(void* buffer, const void* from, std::uint64_t bytes) = 0;
    virtual void copy_out(void* buffer, void* to, std::uint64_t bytes) = 0;
    virtual void release(void* buffer) noexcept = 0;
    virtual void finish() = 0;
};

class GemmLibrary {
public:
    virtual ~GemmLibrary() = default;
    // Fills in the version, the threads and the precisions.
    virtual Backend describe() const = 0;
    // Its matrices are buffers of device(), or else our own memory. It does no arithmetic of its own.
    virtual void multiply(const Product& product) = 0;
    virtual DeviceMemory* device() { return nullptr; }
};

using OpenLibrary = std::unique_ptr<GemmLibrary>(const std::string& path, const GemmOptions& options);

OpenLibrary open_cpu_blas, open_clblast, open_cublas;

// Throws Error if there is no OpenCL.
std::vector<Device> opencl_devices();

}  // namespace floplab
