//! The MAC adapter: width change and clock crossing between the core and a MAC.
