"""The catalog service behind `/v1-catalog`, and the templates it serves."""
