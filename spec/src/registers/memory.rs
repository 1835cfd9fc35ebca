//! Remote memory's pages.

/// Hands the counters to a macro, as `index name,`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_memory_counters {
    ($then:ident) => {
        $then! {
            /// Peers' records served.
            0 mem_served,
            /// Peers' records refused: no region has their key, right and pages.
            1 mem_refused,
            /// Peers' records that broke a rule of the format.
            2 mem_malformed,
            /// Peers' records for which `m_axi_mem` gave an error.
            3 mem_faults,
            /// Request packets whose rest was dropped unanswered.
            4 mem_bad_requests,
            /// Response packets whose rest was dropped.
            5 mem_bad_responses,
            /// Responses ignored: late, or not asked for.
            6 mem_stray_responses,
            /// Loads answered.
            7 mem_loads,
            /// Those of them that failed.
            8 mem_loads_failed,
            /// Stores answered.
            9 mem_stores,
            /// Those of them that failed.
            10 mem_stores_failed,
            /// Commands completed.
            11 mem_commands,
            /// Those of them that failed.
            12 mem_commands_failed,
            /// Times that a peer was given up, since no response came for `give_up`.
            13 mem_timeouts,
            /// Cycles in which a request or response waited for its VC's input.
            14 mem_stall_transport,
            /// Cycles in which a message or an arrival waited for its reader.
            15 mem_stall_reader,
        }
    };
}
