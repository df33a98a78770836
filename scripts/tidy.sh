# shellcheck shell=bash
# Sourced by the scripts that run clang-tidy.

sources() {
    find app core kernels resources tests ui -name '*.cpp' -o -name '*.h' -o -name '*.c' | sort
}

# tidy BUILD_FOLDER FILE...: clang-tidy needs a file's flags, so it reads those that this build compiles.
# The fuzzer, which only clang builds, gets by with its neighbours' flags.
tidy() {
    local file
    for file in "${@:2}"; do
        if [[ $file == tests/fuzz/*.cpp ]] || grep -qF "\"file\": \"$PWD/$file\"" "$1/compile_commands.json"; then
            echo "$file"
        fi
    done | xargs -r -n 1 -P "$(nproc)" clang-tidy-19 --quiet -p "$1" --extra-arg=-fno-caret-diagnostics \
        --extra-arg=-Wno-unknown-warning-option --extra-arg=-Wno-deprecated-declarations --extra-arg=-Wno-ignored-gch
}
