"""What runs during a search: frames, the steps that fill them, and the threads."""
