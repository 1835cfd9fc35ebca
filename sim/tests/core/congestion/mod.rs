//! Congestion control: its rules on the governor alone, and what they do between cores.

mod bench;
mod cores;
mod pipeline;
mod rules;
