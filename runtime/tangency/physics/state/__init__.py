"""The tables of transforms, colliders and bodies, kept in step with a scene."""
