"""Standing between the session and the user's proxies, so that the host behind one is what is judged."""
