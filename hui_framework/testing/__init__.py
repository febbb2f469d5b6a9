"""Check plugins against brute force."""
