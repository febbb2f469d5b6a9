"""Advice for a shop: bundles, offers and loss leaders."""
