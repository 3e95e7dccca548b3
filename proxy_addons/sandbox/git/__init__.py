"""The user's repository and git settings, as the command gets them."""
