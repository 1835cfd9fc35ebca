//! A TTPoE endpoint for Linux, in user space.
