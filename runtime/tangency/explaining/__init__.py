"""Why two colliders, or a ray and a collider, do or do not meet, and what would change that."""
