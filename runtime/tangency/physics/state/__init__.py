"""The transforms, colliders and bodies of a running scene, kept in step with its edits."""
