//! The only ways from one clock to another.
