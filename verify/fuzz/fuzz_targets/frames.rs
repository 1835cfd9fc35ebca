#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| ttpgen_parsers::frames(input));
