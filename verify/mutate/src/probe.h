// What a planted fault asks each time that its statement runs.
#include <cstdint>

extern int chosen_fault;
extern uint64_t infections[FAULTS];

inline bool is_faulty(int fault, bool would_differ) {
    infections[fault] += would_differ;
    return fault == chosen_fault;
}
