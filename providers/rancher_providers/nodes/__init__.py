"""RKE2 on machines reached over SSH."""
