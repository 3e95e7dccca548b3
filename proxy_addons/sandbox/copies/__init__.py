"""Files of which only some changes are safe. The command works on a copy, or its changes are taken back."""
