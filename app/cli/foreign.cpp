#include <memory>

#include "app/cli/command.h"
#include "core/foreign/errand.h"
#include "core/model/error.h"

namespace floplab::cli {

Command foreign_command() {
    const auto role = std::make_shared<std::string>();
    return {.name = "foreign",
            .options = {{"ROLE", "ROLE", "What the child does", role.get(), true}},
            .run = [role]() -> int {
                const std::optional<Role> known = named<Role>(*role);
                if (!known) throw Error("This command is for FlopLab's own use.");
                run_errand(*known);
            }};
}

}  // namespace floplab::cli
