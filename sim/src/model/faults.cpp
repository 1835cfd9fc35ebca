// Lets behavioural models report misuse without ending the process.
#include <string>

static thread_local std::string first_fault;

extern "C" void model_fault(const char* why) {
    if (first_fault.empty()) first_fault = why;
}

// The first report since the last call, if any. It stays valid until the next call.
extern "C" __attribute__((visibility("default"))) const char* take_fault() {
    static thread_local std::string taken;
    if (first_fault.empty()) return nullptr;
    taken = std::move(first_fault);
    first_fault.clear();
    return taken.c_str();
}
