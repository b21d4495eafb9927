"""What a person should read, why, and what they said of it."""
