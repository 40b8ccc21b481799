"""Figures that compare estimates with labels."""
