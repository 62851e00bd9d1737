"""Answering cards from a phone, through a Telegram bot."""
