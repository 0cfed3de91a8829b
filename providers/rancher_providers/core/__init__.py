"""What every kind shares: fields, the lifecycle, waits, HTTP and the Pulumi boundary."""
