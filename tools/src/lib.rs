//! Finds, runs and caches the external programs that ttpgen uses.
