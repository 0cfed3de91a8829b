"""Sessions and HTTP, and the admin's set-up that both generations share."""
