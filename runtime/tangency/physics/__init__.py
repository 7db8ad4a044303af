"""Bodies and colliders as arrays, and the Bullet solver that moves them."""
