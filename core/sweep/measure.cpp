#include "core/sweep/measure.h"

#include "core/foreign/foreign.h"
#include "core/io/record_json.h"
#include "core/io/run_file.h"
#include "core/process/remote.h"
#include "core/sweep/local.h"

namespace floplab {

void measure(const Request& request, const Sink& sink, const StopFlag& stop) {
    if (!request.machine.ssh.empty()) return measure_remotely(request, sink, stop);
    const Run earlier = request.resume.empty() ? Run() : read_run(request.resume);
    measure_here({request.plan, earlier, sink, stop, request.skip_unfinished});
}

Survey survey(const Machine& machine, const StopFlag& stop) {
    return machine.ssh.empty() ? survey_here() : decode_survey(ask_remotely(machine, "survey", stop));
}

BackendList list_backends(const Machine& machine, const StopFlag& stop) {
    return machine.ssh.empty() ? local_backends(stop)
                               : decode_backends(ask_remotely(machine, "backends", stop));
}

}  // namespace floplab
