//! 10G over four lanes of 8b/10b.
