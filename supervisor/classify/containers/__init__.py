"""From a request to a container engine to the requests of the policy."""
