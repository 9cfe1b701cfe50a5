"""Text that must match a pattern: regex or schema, then automaton, then token mask."""
