"""filterc in frameworks. Each module imports its own, and nothing here decides a meaning."""
