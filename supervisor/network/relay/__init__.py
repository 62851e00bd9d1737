"""The relay: it opens a connection, judges its requests, and puts secrets in as they leave."""
