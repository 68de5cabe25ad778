//! Shows a Tickwire game in an SDL window.
