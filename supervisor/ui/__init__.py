"""Where a person sees and answers cards."""
