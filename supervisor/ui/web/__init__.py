"""The local page of `stopline web`."""
