"""Poses, colliders, bodies and contacts, and the Bullet solver that moves them."""
