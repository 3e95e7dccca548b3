"""The values that every other package speaks in: a request, who asks, and a verdict."""
