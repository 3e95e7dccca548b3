"""What an agent can ask of the gateway itself at `holdgate.internal`, and how it is answered."""
