"""Shapes as arrays: polytopes, cones, the sphere, holes and projections."""
