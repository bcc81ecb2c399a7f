"""Talking to LLMs and reading what they say. Nothing here needs torch, and only sending a request needs `openai`."""
