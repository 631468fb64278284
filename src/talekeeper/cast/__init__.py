"""Who is in the story, who was there, and so who knows what."""
