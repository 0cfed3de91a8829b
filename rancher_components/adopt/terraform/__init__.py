"""What a Terraform state manages, and how Terraform lets go of it."""
