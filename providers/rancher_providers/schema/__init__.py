"""Fields, formats and comparing. Pure, and used by both the program and the provider."""
