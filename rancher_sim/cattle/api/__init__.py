"""The `/v2-beta` API: what each kind of resource accepts, refuses and shows."""
