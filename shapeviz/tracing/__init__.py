"""Programs become steps. Operations run on layouts, by a system's rules, and never on data."""
