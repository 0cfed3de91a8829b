"""Projects, namespaces, what is kept in them, and settings."""
