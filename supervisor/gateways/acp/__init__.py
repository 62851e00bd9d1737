"""`stopline acp`: between an editor and an agent."""
