"""The keys that the gateway keeps: reading them, minting tokens from them, and signing with them."""
