#include "core/foreign/shared_library.h"

#include <dlfcn.h>
#include <elf.h>
#include <glob.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "core/model/error.h"
#include "core/model/text.h"

namespace floplab {
namespace {

// Last in alphabetical order first, which puts the newest version first.
std::vector<std::string> paths_like(const std::string& pattern) {
    glob_t found{};
    glob(pattern.c_str(), 0, nullptr, &found);
    std::vector<std::string> paths(std::reverse_iterator(found.gl_pathv + found.gl_pathc),
                                   std::reverse_iterator(found.gl_pathv));
    globfree(&found);
    return paths;
}

std::pair<int, int> architecture_of(const std::string& file) {
    Elf64_Ehdr header{};
    std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
    return {header.e_ident[EI_CLASS], header.e_machine};
}

std::vector<std::string> search_path(const std::vector<std::string>& own_folders) {
    const char* users = std::getenv("LD_LIBRARY_PATH");
    std::vector<std::string> folders = split(users ? users : "", ":");
    for (const std::string& folder : own_folders) {
        const std::size_t slash = folder.find('/');
        const char* root = folder.starts_with('$') ? std::getenv(folder.substr(1, slash - 1).c_str()) : "";
        if (root) folders.push_back(root + folder.substr(slash));
    }
    for (const std::string& list : paths_like("/etc/ld.so.conf.d/*.conf")) {
        std::ifstream lines(list);
        for (std::string line; std::getline(lines, line);)
            if (line.starts_with('/')) folders.emplace_back(trimmed(line));
    }
    folders.insert(folders.end(), {"/usr/lib64", "/usr/lib"});
    return folders;
}

}  // namespace

SharedLibrary::SharedLibrary(const std::string& path) {
    // A preloaded BLAS would otherwise answer the library's calls to its own functions.
    const int own_symbols_first = dlsym(RTLD_DEFAULT, "dgemm_") ? RTLD_DEEPBIND : 0;
    handle_ = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL | own_symbols_first);
    if (!handle_) throw Error(std::string("cannot be loaded: ") + dlerror());
}

void* SharedLibrary::address_of(const std::string& name) const { return dlsym(handle_, name.c_str()); }

void SharedLibrary::refuse(const std::string& name) { throw Error("lacks the symbol " + name); }

std::string find_library(const std::vector<std::string>& files, const std::vector<std::string>& folders) {
    static const auto kOurs = architecture_of("/proc/self/exe");
    for (const std::string& folder : search_path(folders))
        for (const std::string& file : files)
            for (const std::string& path : paths_like(folder + "/" + file))
                if (architecture_of(path) == kOurs) return std::filesystem::absolute(path);
    return {};
}

}  // namespace floplab
