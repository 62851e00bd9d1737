"""HTTP between a client and a server, with a gate that sees each request. It knows nothing of policy."""
