"""PostgreSQL, MySQL and Redis on the wire: logins through placeholders, and the stop line for each statement."""
