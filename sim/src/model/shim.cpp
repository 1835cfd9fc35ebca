// A C interface to a group of identical Verilated cores. ports.inc has one PORT(name) per port.
#include <memory>
#include <string>
#include <vector>

#include "Vcore.h"
#include "verilated.h"
#if VM_TRACE
#include "verilated_vcd_c.h"
#endif

#define EXPORT extern "C" __attribute__((visibility("default")))

struct Group {
    VerilatedContext context;
    std::vector<std::unique_ptr<Vcore>> cores;
#if VM_TRACE
    VerilatedVcdC wave;
#endif
};

// Verilator's runtime wants this of a program that has no main() of Verilator's making.
double sc_time_stamp() { return 0; }

EXPORT Group* group_new(size_t first, size_t count, int seed, const char* wave) {
    Group* group = new Group;
    group->context.threads(1);
    group->context.randReset(2);
    group->context.randSeed(seed);
    group->context.traceEverOn(VM_TRACE);
    for (size_t i = first; i < first + count; i++) {
        const std::string name = "core" + std::to_string(i);
        group->cores.emplace_back(new Vcore(&group->context, name.c_str()));
    }
#if VM_TRACE
    for (auto& core : group->cores) core->trace(&group->wave, 99);
    group->wave.set_time_unit("1ps");
    group->wave.set_time_resolution("1ps");
    group->wave.open(wave);
#endif
    return group;
}

EXPORT void group_free(Group* group) {
    Verilated::threadContextp(&group->context);
#if VM_TRACE
    group->wave.close();
#endif
    delete group;
}

EXPORT void* group_port(Group* group, size_t index, size_t port, size_t* bytes) {
    Vcore& core = *group->cores[index];
#define PORT(name) \
    if (port-- == 0) return *bytes = sizeof core.name, &core.name;
#include "ports.inc"
    return nullptr;
}

EXPORT void group_clock(Group* group, bool level, uint64_t picoseconds) {
    Verilated::threadContextp(&group->context);
    for (auto& core : group->cores) {
        core->clk = level;
        core->eval();
    }
#if VM_TRACE
    group->wave.dump(picoseconds);
#endif
}

// For a design with several clocks, or with delays. Returns the time of its own next event.
EXPORT uint64_t group_evaluate(Group* group, uint64_t picoseconds) {
    Verilated::threadContextp(&group->context);
    group->context.time(picoseconds);
    Vcore& core = *group->cores[0];
    core.eval();
#if VM_TRACE
    group->wave.dump(picoseconds);
#endif
    return core.eventsPending() ? core.nextTimeSlot() : UINT64_MAX;
}
