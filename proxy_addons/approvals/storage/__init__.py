"""Migration 0001 imports this package by name, and a released migration is never edited."""
