"""Pure parsers: globs, endpoints, options, git's settings."""
