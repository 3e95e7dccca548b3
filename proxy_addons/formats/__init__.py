"""HTTP requests as plain values, for the code that judges them."""
