"""Readers for the formats that requests and answers come in. They work on bytes, and do no networking."""
