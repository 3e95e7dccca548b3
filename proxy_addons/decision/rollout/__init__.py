"""What the gateway's record says about a policy: rules to add, and verdicts that would change."""
