"""What a git push does: to each ref, in each file, and whether it carries a secret."""
