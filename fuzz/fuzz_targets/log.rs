#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| alibi::internals::fuzz::log(bytes));
