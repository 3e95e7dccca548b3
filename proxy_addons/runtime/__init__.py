"""What the parts of a running gateway share: the config in force, the store and the threads."""
