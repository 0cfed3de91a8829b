"""What the server goes on to do in the background once a request has been answered."""
