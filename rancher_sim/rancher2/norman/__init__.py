"""Norman, the `/v3` API: a flattened view of the stored objects."""
