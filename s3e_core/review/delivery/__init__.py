"""What goes to a reviewer or a client, and what comes back."""
