// Wraps the harness's interface, and prints a line on what each group of cores did:
//   @probe DESIGN EVALUATIONS HASH_OF_OUTPUTS COVERAGE_BITS FAULT:INFECTIONS...
// outputs.inc has one OUTPUT(name, when_it_counts) per port.
#include <cinttypes>
#include <cstring>
#include <iterator>
#include <map>

#define group_new bare_group_new
#define group_free bare_group_free
#define group_clock bare_group_clock
#define group_evaluate bare_group_evaluate
#include "shim.cpp"
#undef group_new
#undef group_free
#undef group_clock
#undef group_evaluate

#include "Vcore___024root.h"
#include "probe.h"

int chosen_fault = getenv("TTPGEN_FAULT") ? atoi(getenv("TTPGEN_FAULT")) : -1;
uint64_t infections[FAULTS];

// Until reset has taken hold, the random state reaches lines that no test can claim.
static const uint64_t SETTLING_EVALUATIONS = 8;

struct Watch {
    uint64_t evaluations = 0;
    uint64_t hash = 0;
};
static thread_local std::map<Group*, Watch> watches;

template <typename Port>
static void mix(uint64_t& hash, const Port& port) {
    for (size_t at = 0; at < sizeof port; at += 8) {
        uint64_t word = 0;
        memcpy(&word, reinterpret_cast<const char*>(&port) + at, std::min<size_t>(8, sizeof port - at));
        hash = ((hash << 7 | hash >> 57) ^ word) * 0x9e3779b97f4a7c15;
    }
}

static void look(Group* group, bool settled) {
    Watch& watch = watches[group];
    if (++watch.evaluations <= SETTLING_EVALUATIONS) {
        for (auto& core : group->cores) memset(core->rootp->__Vcoverage, 0, sizeof core->rootp->__Vcoverage);
        if (watches.size() == 1) memset(infections, 0, sizeof infections);
    } else if (settled) {
        for (auto& core : group->cores) {
#define OUTPUT(name, counts) \
    if (counts) mix(watch.hash, core->name);
#include "outputs.inc"
        }
    }
}

EXPORT Group* group_new(size_t first, size_t count, int seed, const char* wave) {
    return bare_group_new(first, count, seed, wave);
}

EXPORT void group_clock(Group* group, bool level, uint64_t picoseconds) {
    bare_group_clock(group, level, picoseconds);
    look(group, !level);
}

EXPORT uint64_t group_evaluate(Group* group, uint64_t picoseconds) {
    const uint64_t next = bare_group_evaluate(group, picoseconds);
    look(group, true);
    return next;
}

EXPORT void group_free(Group* group) {
    const Watch watch = watches[group];
    watches.erase(group);
    std::string hits(std::size(group->cores[0]->rootp->__Vcoverage), '0');
    for (auto& core : group->cores) {
        for (size_t point = 0; point < hits.size(); point++) {
            if (core->rootp->__Vcoverage[point] && watch.evaluations) hits[point] = '1';
        }
    }
    const uint64_t evaluations = watch.evaluations * group->cores.size();
    printf("\n@probe " DESIGN " %" PRIu64 " %" PRIu64 " %s", evaluations, watch.hash, hits.c_str());
    for (int fault = 0; fault < FAULTS; fault++) {
        if (infections[fault]) printf(" %d:%" PRIu64, fault, infections[fault]);
        infections[fault] = 0;
    }
    printf("\n");
    fflush(stdout);
    bare_group_free(group);
}
