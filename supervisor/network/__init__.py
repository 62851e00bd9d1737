"""The DNS stub and the relays."""
